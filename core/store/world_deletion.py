"""Deletes a World, which touches memories and chats alike."""

from core.base.errors import HeedfulError
from core.store import worlds
from core.store.database import scrub, transaction
from core.store.memories import writer
from core.store.tables import ChatScopeRow, MessageRow, ScopeRow


def delete_world(world: worlds.World) -> None:
    """Memories that live only there are deleted for good. Its chats stay, and its Moons become Worlds."""
    if world.id in (worlds.GENERAL, worlds.ABOUT_YOU):
        raise HeedfulError(f"{world.name} cannot be deleted. You can delete the memories in it.")
    with transaction():
        writer.leave_scope(world.id)
        elsewhere = ChatScopeRow.select(ChatScopeRow.chat_id).where(ChatScopeRow.scope_id != world.id)
        homeless = ChatScopeRow.select(ChatScopeRow.chat_id).where(
            ChatScopeRow.scope_id == world.id, ChatScopeRow.chat_id.not_in(elsewhere)
        )
        # What was said there must not start to surface in General's other chats.
        MessageRow.update(withheld=True).where(MessageRow.chat_id.in_(homeless)).execute()
        ChatScopeRow.update(scope_id=worlds.GENERAL).where(ChatScopeRow.chat_id.in_(homeless)).execute()
        ScopeRow.update(parent_context=False).where(ScopeRow.parent_id == world.id).execute()
        ScopeRow.delete().where(ScopeRow.id == world.id).execute()
    scrub()
