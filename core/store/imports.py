"""What has been imported, so that importing again adds nothing."""

from dataclasses import dataclass

from core.store.tables import ImportedRow


@dataclass(frozen=True)
class Imported:
    key: str
    chat_id: int | None = None
    messages: int = 0


def find(key: str) -> Imported | None:
    return next((Imported(**row) for row in ImportedRow.where("key = ?", key)), None)


def record(imported: Imported) -> None:
    ImportedRow.replace(**vars(imported)).execute()
