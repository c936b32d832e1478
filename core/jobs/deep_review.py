"""Reads a World's chats, or documents, and files what it finds in Review. What it reads can do nothing else."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core.base.activity import GaveWayError, pause_in_typing, unless_active
from core.base.errors import HeedfulError, ModelError, RefusedError
from core.base.progress import Progress
from core.base.secrets import MASK, mask
from core.capture import pasted
from core.capture.candidates import Candidate, candidates_in, candidates_in_text
from core.capture.scene import set_scene
from core.capture.suggesting import suggest
from core.home import Home
from core.jobs import documents
from core.jobs.documents import Passage
from core.jobs.proposals import Proposal, Proposer
from core.library.indexing import documents_at
from core.library.walking import Found
from core.memory.matching import meet
from core.memory.wording import describe
from core.recall import summaries
from core.store import reviews, worlds
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.database import transaction
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Draft, Evidence, State
from core.store.memories.reader import Reader

_WORTH_FILING = 0.3  # lower than in a chat: the user asked, and it only goes to Review
_WITH_A_MODELS_WORD = 0.1
_MOST_PARTS = 120


class DeepReview:
    def __init__(self, home: Home, world: worlds.World, path: Path | None = None) -> None:
        self.home, self.world, self.path = home, world, path and path.expanduser()
        self.proposer = Proposer(home)
        self.id, self.filed, self.skipped = 0, list[int](), list[str]()

    async def steps(self) -> AsyncGenerator[Progress, None]:
        home = self.home
        if problem := await home.call(home.local.lacking):
            raise HeedfulError(problem)
        files = await home.call(documents_at, self.path) if self.path else []
        await self.proposer.connect()
        name = mask(self.path.name if self.path else "This World's chats")
        self.id = await home.call(reviews.add, self.world.id, name)
        own_chats = [] if self.path else [chat for chat in reversed(chats.recent()) if self.world.id in chat.world_ids]
        sources = [*map(self._document, files), *(self._chat(Conversation(chat)) for chat in own_chats)]
        for done, source in enumerate(sources):
            while passage := await home.call(_next, source):
                yield Progress(
                    f"Deep review of {self.world.name}. What it finds will wait in Review", done, len(sources)
                )
                await home.call(self._file, passage, await self._proposed(passage))
        held = [] if self.path else await home.call(reader.read, Reader((self.world.id,)))
        for done, card in enumerate(held):
            yield Progress("Looking for duplicates and contradictions", done, len(held))
            await home.call(self._cross_check, card)

    async def _proposed(self, passage: Passage) -> list[Proposal]:
        if passage.local_only and self.proposer.model and self.proposer.model.remote:
            return []
        try:
            while len(passage.text.split()) >= 5:
                with suppress(GaveWayError):
                    return await unless_active(self.home.folder, self.proposer.propose("facts", passage.text))
                await pause_in_typing(self.home.folder)
            return []
        except ModelError as error:
            self.proposer.model = None
            self.skipped.append(f"It went on without the model. {error}")
            return []

    def _document(self, file: Found) -> Iterator[Passage]:
        try:
            yield from documents.passages(file)
        except (HeedfulError, OSError, ValueError, IndexError) as error:  # the last two, from mail beyond repair
            self.skipped.append(f"Skipped {file.path.name}: {getattr(error, 'strerror', None) or error}.")

    def _chat(self, conversation: Conversation) -> Iterator[Passage]:
        for message in summaries.sayable(conversation, self.proposer.reader(conversation.chat.world_ids)):
            own = pasted.without(message.text, pasted.find_pasted(message.text))
            yield Passage(own, chats.source_name(conversation.chat), message.created_at, "you", message.id)

    def _stated(self, passage: Passage) -> list[Candidate]:
        if not passage.message_id:
            return list(
                candidates_in_text(self.home, Message("user", passage.text, created_at=passage.at), _WORTH_FILING)
            )
        conversation = Conversation(chats.of_message(passage.message_id))
        message = conversation.message(passage.message_id)
        scene = set_scene(self.home, conversation, message, pasted.find_pasted(message.text), _MOST_PARTS)
        return list(candidates_in(self.home, scene, _WORTH_FILING))

    def _file(self, passage: Passage, proposals: list[Proposal]) -> None:
        found = self._stated(passage)
        for proposal in proposals:
            is_new = not any(candidate.quote in proposal.quote for candidate in found) and "?" not in proposal.quote
            if is_new and MASK not in mask(proposal.quote):
                worded = candidates_in_text(
                    self.home, Message("user", proposal.text, created_at=passage.at), _WITH_A_MODELS_WORD
                )
                found += [replace(candidate, quote=proposal.quote) for candidate in worded]
        whose = "your words" if passage.message_id else f"the words of {passage.author or 'its author'}"
        for candidate in found:
            if not passage.message_id:
                candidate = documents.attributed(candidate, passage.author or passage.place)
            evidence = Evidence(
                candidate.quote, f"Deep review of {passage.place}: {whose}", passage.at, passage.message_id, self.id
            )
            with suppress(RefusedError), self.home.change():
                if id := suggest(self.home, candidate, [self.world.id], "review", evidence):
                    self.filed.append(id)
                    if passage.local_only:
                        writer.set_local_only(id, True)

    def _cross_check(self, card: Card) -> None:
        """Files the newer of two that clash. Remembering it sets both aside in its favour."""
        scope = [self.world.id]
        found = meet(self.home, Reader((self.world.id,)), card.text, cards.first_said(card.id), [card.id])
        related = [found.repeats] if found.repeats else found.clashes
        older = [other for other in related if (other.created_at, other.id) < (card.created_at, card.id)]
        if older and not cards.stored_copy(card.text, scope, [State.REVIEW, State.SET_ASIDE]):
            source = f"Deep review: it {'repeats' if found.repeats else 'contradicts'} an earlier memory"
            wording = describe(self.home, card.text, card.created_at.date(), card.kind)
            draft = Draft(
                wording, "review", (Evidence(card.quote, source, card.created_at, None, self.id),), confidence=0.9
            )
            with transaction():
                self.filed.append(id := writer.create(draft, {self.world.id: State.REVIEW}, [card.id, older[0].id]))
                writer.set_local_only(id, card.local_only or older[0].local_only)

    def cards(self) -> list[Card]:
        return [card for card in cards.many(self.filed) if card.state is State.REVIEW]


def _next(passages: Iterator[Passage]) -> Passage | None:
    return next(passages, None)
