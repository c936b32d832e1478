"""HTTP as both providers use it: timeouts, retries, lines of a stream, and failures in plain words."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx

from core.llm import refusals
from core.llm.addresses import is_loopback
from core.llm.refusals import RefusalError

CONNECT_SECONDS = 5
QUICK_SECONDS = 15
SILENCE_SECONDS = 300  # loading a large model from disk sends nothing for minutes
RETRY_PAUSES = (0.5, 2.0)
_LONGEST_PAUSE = 10
_LONGEST_LINE = 2**24
_PASSING = (408, 429, 502, 503, 504)


@dataclass(frozen=True)
class Server:
    url: str
    key: str | None = field(default=None, repr=False)
    is_own: bool = False  # the Ollama that set-up looks after

    def options(self, patience: float | None = None) -> dict[str, Any]:
        """A proxy never gets loopback traffic, and a redirect never carries a chat or a key elsewhere."""
        return {
            "headers": {"authorization": f"Bearer {self.key}"} if self.key else {},
            "timeout": httpx.Timeout(patience or SILENCE_SECONDS, connect=CONNECT_SECONDS),
            "trust_env": not is_loopback(self.url),
            "follow_redirects": False,
            "verify": _tls(wanted=self.url.startswith("https")),
        }

    @contextmanager
    def plain_errors(self, model: str = "") -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            raise refusals.explain(refusal, self.url, model, self.key, is_own=self.is_own) from None
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout):
            raise refusals.unreachable(self.url) from None
        except httpx.TimeoutException:
            raise refusals.silent(self.url) from None
        except httpx.HTTPError:
            raise refusals.broken(self.url) from None
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):  # from a reply of the wrong shape
            raise refusals.nonsense(self.url) from None

    async def get(self, path: str, body: Any = None) -> Any:
        """One JSON reply. With a body, it is a POST."""
        async with self._response(path, body, QUICK_SECONDS) as response:
            await response.aread()
            return response.json()

    async def lines(self, path: str, body: Any) -> AsyncGenerator[str, None]:
        """Cut at line feeds alone: httpx also cuts at U+2028 and U+0085, which JSON may hold."""
        async with self._response(path, body) as response, aclosing(response.aiter_bytes()) as blocks:  # type: ignore[type-var]
            rest = b""
            async for block in blocks:
                *whole, rest = (rest + block).split(b"\n")
                if len(rest) > _LONGEST_LINE:
                    raise refusals.nonsense(self.url)
                for line in filter(bytes.strip, whole):
                    yield line.decode(errors="replace").strip(" \r")
            if rest.strip():
                yield rest.decode(errors="replace")

    @asynccontextmanager
    async def _response(self, path: str, body: Any, patience: float | None = None) -> AsyncIterator[httpx.Response]:
        """Only a refusal is tried again, so no text ever arrives twice."""
        async with httpx.AsyncClient(base_url=self.url, **self.options(patience)) as client:
            for pause in (*RETRY_PAUSES, None):
                async with client.stream("GET" if body is None else "POST", path, json=body) as response:
                    if response.is_success:
                        yield response
                        return
                    refusal = RefusalError(response.status_code, (await response.aread()).decode(errors="replace"))
                # A 500 from this machine is a model that will not load. From a service, it tends to pass.
                may_pass = refusal.status in _PASSING or (refusal.status == 500 and not is_loopback(self.url))
                wait = _asked_pause(response.headers) or pause or 0
                if pause is None or not may_pass or refusal.is_about_money or wait > _LONGEST_PAUSE:
                    raise refusal
                await asyncio.sleep(wait)


def _asked_pause(headers: httpx.Headers) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * seconds)
    return 0


@cache
def _tls(*, wanted: bool) -> ssl.SSLContext:
    """Loading certificates is slow, and plain HTTP needs none."""
    return httpx.create_ssl_context() if wanted else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
