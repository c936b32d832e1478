"""Makes the vectors that are missing or an earlier encoder's, a few at a time, so that it can stop anywhere."""

from core.home import Home
from core.memory.wording import describe_waiting, vectors
from core.store import library
from core.store.chats import messages, passages
from core.store.database import transaction

_AT_A_TIME = 4


def catch_up(home: Home) -> bool:
    """False when none is left, or the encoder is not there."""
    if not home.encoder.size:
        return False
    return bool(describe_waiting(home, _AT_A_TIME) or _of_passages(home) or of_messages(home, 4 * _AT_A_TIME))


def of_messages(home: Home, limit: int) -> int:
    encoder = home.encoder
    waiting = passages.without_vectors(encoder.name, limit)
    encoder.read_ahead(text for _, text in waiting)
    made = [(id, text, encoder.vector(text).astype("<f2").tobytes()) for id, text in waiting]
    with transaction():
        for id, text, vector in made:
            if messages.exists(id):
                passages.MESSAGES.set_vectors(id, text, encoder.name, vector)
    return len(made)


def _of_passages(home: Home) -> int:
    encoder = home.encoder
    waiting = library.passages(library.PASSAGES.made_by_others(encoder.name, _AT_A_TIME))
    encoder.read_ahead(passage.text for passage in waiting)
    made = {passage.id: vectors(passage.text, encoder, most_sentences=5) for passage in waiting}
    with transaction():
        for passage in library.passages(made):
            library.PASSAGES.set_vectors(passage.id, passage.text, encoder.name, made[passage.id])
    return len(made)
