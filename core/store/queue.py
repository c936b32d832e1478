"""The durable queue of quiet-time jobs."""

from dataclasses import dataclass
from datetime import timedelta

from core.base import clock
from core.store.tables import JobRow

PRIORITIES = {"lessons": 0, "backlog": 1, "tidy": 2, "summary": 3, "library": -1, "mail": 4}
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=1), timedelta(days=1)


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    target: int


def add(kind: str, target: int = 0) -> None:
    """Adding a job again gives it a new id, so a run that began before the change does not tick it off."""
    JobRow.replace(kind=kind, target=target, priority=PRIORITIES[kind], attempts=0).execute()


def next_due() -> Job | None:
    for job in JobRow.select().order_by(JobRow.priority, JobRow.id).iterator():
        pause = min(_FIRST_PAUSE * 2 ** min(job.attempts, 12), _LONGEST_PAUSE)
        # A failure that seems to lie in the future means that the clock was put back.
        if job.failed_at is None or not timedelta(0) <= clock.now() - job.failed_at < pause:
            return Job(job.id, job.kind, job.target)
    return None


def finish(job: Job) -> bool:
    """Call it in the transaction that stores the job's results. False if the job has since been renewed."""
    return bool(JobRow.delete().where(JobRow.id == job.id).execute())


def fail(job: Job) -> None:
    JobRow.update(attempts=JobRow.attempts + 1, failed_at=clock.now()).where(JobRow.id == job.id).execute()


def counts() -> tuple[int, int]:
    """How many wait, and how many of those have failed."""
    return JobRow.select().count(), JobRow.select().where(JobRow.attempts > 0).count()
