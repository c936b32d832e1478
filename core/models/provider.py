"""What Heedful needs from any server of chat models."""

import ipaddress
import ssl
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol
from urllib.parse import urlsplit

from core.errors import HeedfulError, ModelError, NoModelError
from core.secrets import mask
from core.text import one_line

CONNECT_SECONDS = 5
SILENCE_SECONDS = 300  # loading a large model from disk sends nothing for minutes
OLLAMA_PORT = 11434


@dataclass(frozen=True)
class ModelFacts:
    name: str  # as the user knows it: `model`, or `model@provider`
    window: int = 4096
    remote: bool = False
    sees: bool = False
    thinks: bool = False
    chats: bool = True
    hosted: bool = False  # its server sets the window, and pays for it


@dataclass(frozen=True)
class Listed:
    name: str
    size: int = 0
    remote: bool = False
    detail: str = ""


@dataclass(frozen=True)
class Chunk:
    text: str = ""
    thinking: str = ""
    finish: str = ""  # on the last: done, or cut by the length limit
    stats: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0


class Provider(Protocol):
    async def models(self) -> list[Listed]: ...

    async def facts(self, model: str) -> ModelFacts:
        """With the model's own longest window."""
        ...

    def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]: ...


def ollama_url(host: str) -> str:
    """Reads an address as Ollama reads OLLAMA_HOST, where 0.0.0.0 is for listening and means this machine."""
    host = host.strip().strip("\"'")
    try:
        parts = urlsplit(
            host if "://" in host else f"http://{f'[{host}]' if host.count(':') > 1 and '[' not in host else host}"
        )
        port = parts.port or ({"http": 80, "https": 443}[parts.scheme] if "://" in host else OLLAMA_PORT)
    except (ValueError, KeyError):
        raise HeedfulError(f"{host!r} is not the address of a model server. Write it like 127.0.0.1:11434.") from None
    name = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(parts.hostname or "", parts.hostname or "")
    return f"{parts.scheme}://{f'[{name}]' if ':' in name else name}:{port}{parts.path.rstrip('/')}"


def is_cloud_name(model: str) -> bool:
    tag = model.rpartition(":")[2].lower()
    return tag == "cloud" or tag.endswith("-cloud")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def transport_options(url: str) -> dict[str, Any]:
    """A proxy never gets loopback traffic, and a redirect never carries a chat or a key elsewhere."""
    plain = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading certificates is slow, and plain HTTP needs none
    return {
        "trust_env": not is_loopback(url),
        "follow_redirects": False,
        "verify": _certificates() if url.startswith("https") else plain,
    }


def unreachable(url: str) -> NoModelError:
    return NoModelError(f"No model server answers at {url}. Start it, or run `heedful setup`.")


@contextmanager
def plain_errors(url: str) -> Iterator[None]:
    import httpx

    try:
        yield
    except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout):
        raise unreachable(url) from None
    except httpx.TimeoutException:
        raise ModelError(f"The model server at {url} stopped responding. Restart it, then try again.") from None
    except httpx.HTTPError:
        raise broken(url) from None
    except (ValueError, TypeError, AttributeError, KeyError):  # what reading a reply of the wrong shape raises
        raise nonsense(url) from None


def broken(url: str) -> ModelError:
    return ModelError(f"The answer from {url} broke off. What arrived was kept. Check the server, then try again.")


def nonsense(url: str) -> ModelError:
    return ModelError(
        f"The server at {url} sent something that is not a model's answer. Check its address, then try again."
    )


def refusal(url: str, status: int, said: str, model: str, key: str | None) -> ModelError:
    said = one_line(mask(said[:2000].replace(key, "[key]") if key else said[:2000]), 300).rstrip(".")
    if status in (401, 403):
        return ModelError(
            f"{url} refused the request ({status}). Set its API key in Models, or with `heedful provider key`."
        )
    if status == 404 and model:
        return NoModelError(
            f"{url} has no model called {model}. Choose another, or run `heedful setup --model {model}`."
        )
    if status in (429, 503):
        return ModelError(f"{url} is busy or over its limit ({status}): {said}. Wait a little, then try again.")
    return ModelError(f"The model server reported: {said or status}. Try again, or choose another model.")
