"""Which memories each coding agent was given, in which of its sessions."""

from collections.abc import Sequence

from core.store.database import transaction
from core.store.tables import db, listed


def given_in(agent: str, session: str) -> set[int]:
    return {
        id
        for (id,) in db.execute_sql(
            "SELECT memory_id FROM agent_usage WHERE session = ? AND agent = ?", [session, agent]
        )
    }


def record(agent: str, session: str, memory_ids: Sequence[int]) -> None:
    with transaction():
        db.execute_sql(
            f"INSERT OR IGNORE INTO agent_usage SELECT id, ?, ? FROM memory WHERE id IN {listed(memory_ids)}",
            [agent, session],
        )


def sessions_given(memory_id: int) -> dict[str, int]:
    return dict(
        db.execute_sql("SELECT agent, count(*) FROM agent_usage WHERE memory_id = ? GROUP BY agent", [memory_id])
    )


def sessions_behind(memory_ids: Sequence[int]) -> dict[int, int]:
    """The chat of each of these memories that came from an agent's session."""
    query = f"""SELECT memory_id, min(chat.id) FROM evidence JOIN message ON message.id = message_id JOIN chat ON chat.id = chat_id
        WHERE memory_id IN {listed(memory_ids)} AND agent != '' GROUP BY memory_id"""
    return dict(db.execute_sql(query))


def waiting() -> int:
    """How many cards from agents' sessions are in Review."""
    query = """SELECT count(DISTINCT placement.memory_id) FROM placement JOIN evidence ON evidence.memory_id = placement.memory_id
        JOIN message ON message.id = message_id JOIN chat ON chat.id = chat_id WHERE state = 'review' AND agent != ''"""
    return int(db.execute_sql(query).fetchone()[0])
