"""The other model servers that the user has added."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from core.base import keyrings
from core.base.errors import HeedfulError, NotFoundError
from core.base.settings import Settings
from core.llm import keys
from core.llm.addresses import is_ollama_cloud, ollama_url
from core.llm.provider import Provider

LOCAL = "ollama"
KINDS = ("openai", "ollama")
_TABLE = "providers"


@dataclass(frozen=True)
class Endpoint:
    name: str
    kind: str
    url: str

    def key(self) -> str | None:
        return keys.get(self.name, self.url) or (
            os.environ.get("OLLAMA_API_KEY") if is_ollama_cloud(self.url) else None
        )

    def connect(self) -> Provider:
        """Blocks: it loads the HTTP client and asks the keyring."""
        from core.llm.ollama_provider import OllamaProvider
        from core.llm.openai_provider import OpenAIProvider
        from core.llm.transport import Server

        server = Server(self.url, self.key())
        return OllamaProvider(server) if self.kind == "ollama" else OpenAIProvider(server)


def all_endpoints(settings: Settings) -> list[Endpoint]:
    entries = settings.table(_TABLE).items()
    try:
        return [_checked(name, str(entry.get("kind", "openai")), str(entry["url"])) for name, entry in entries]
    except (KeyError, AttributeError):
        raise HeedfulError(f"In {settings.path}: each entry of [{_TABLE}] needs a url and a kind.") from None


def find(settings: Settings, name: str) -> Endpoint:
    if name == LOCAL:
        return Endpoint(LOCAL, "ollama", ollama_url(os.environ.get("OLLAMA_HOST", "")))
    for endpoint in all_endpoints(settings):
        if endpoint.name == name:
            return endpoint
    raise NotFoundError(f"There is no provider called {name!r}. `heedful provider add NAME URL` adds one.")


def split(settings: Settings, name: str) -> tuple[str, str]:
    """A model's name on its server, and its provider's, which is empty for this machine's Ollama."""
    model, _, provider = name.rpartition("@")
    return (model, provider) if model and provider in settings.table(_TABLE) else (name, "")


def add(settings: Settings, name: str, kind: str, url: str) -> Endpoint:
    endpoint = _checked(name.strip().lower(), kind, url.strip())
    settings.set_entry(_TABLE, endpoint.name, {"kind": endpoint.kind, "url": endpoint.url})
    return endpoint


def remove(settings: Settings, name: str) -> Endpoint:
    endpoint = find(settings, name)
    keyrings.remove(endpoint.url)
    settings.set_entry(_TABLE, name, None)
    return endpoint


def _checked(name: str, kind: str, url: str) -> Endpoint:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,30}", name) or name == LOCAL:
        raise HeedfulError(f"A provider's name is a word of small letters, digits and hyphens, other than {LOCAL}.")
    if kind not in KINDS:
        raise HeedfulError(f"A provider's kind is {' or '.join(KINDS)}, not {kind!r}.")
    return Endpoint(name, kind, checked_address(kind, url))


def checked_address(kind: str, url: str) -> str:
    if not (url := url.strip()):
        raise HeedfulError("The server needs an address, such as http://127.0.0.1:8080/v1.")
    if "@" in url or "?" in url:
        raise HeedfulError(
            "Leave passwords and keys out of the address. Add the key separately, and it goes in the keyring."
        )
    address = ollama_url(url)
    if kind == "ollama":
        return address
    if not url.startswith(("http://", "https://")) or not urlsplit(url).hostname:
        raise HeedfulError(f"{url!r} is not a server's address. Write it like http://127.0.0.1:8080/v1.")
    return url.rstrip("/") + ("" if urlsplit(url).path.strip("/") else "/v1")
