"""What a model server's failure means, and what to do about it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from core.base.errors import ModelError, NoModelError
from core.base.secrets import MASK, secrets_in
from core.base.text import one_line
from core.llm.addresses import is_loopback

_OVER_THE_WINDOW = re.compile(r"context[ _](?:size|length|window)", re.IGNORECASE)


class OutdatedError(ModelError):
    pass


@dataclass
class RefusalError(Exception):
    """A server's no, before it is put into words. The status is 0 for one that came inside a stream."""

    status: int
    body: str

    @property
    def is_about_money(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.body

    @property
    def said(self) -> str:
        try:
            return _words(json.loads(self.body))
        except ValueError:
            return self.body


def _words(body: Any) -> str:
    """Servers wrap their reason in a list, in `error`, in `message` or in `detail`."""
    if isinstance(body, list) and body:
        return _words(body[0])
    if isinstance(body, dict) and isinstance(body.get("loc"), list) and "msg" in body:
        return f"{' '.join(map(str, body['loc'][1:]))}: {body['msg']}"
    inner = (
        next(filter(None, map(body.get, ("error", "message", "detail", "msg"))), "") if isinstance(body, dict) else ""
    )
    return _words(inner) if inner else str(body)


def explain(refusal: RefusalError, url: str, model: str, key: str | None, *, is_own: bool) -> ModelError:
    """`is_own` is for the Ollama that set-up looks after."""
    status, said = refusal.status, refusal.said[:2000]
    said = said.replace(key, "[key]") if key else said
    for secret in secrets_in(said):  # a figure beside the word "tokens" is a limit, which the user needs to see
        said = said if re.fullmatch(r"[\d,.]{1,9}", secret) else said.replace(secret, MASK)
    said = one_line(said, 300).rstrip(".")
    because = f" ({status}){f': {said}' if said else ''}." if status else f": {said}."
    if status == 401 and is_loopback(url) and (is_own or "signin_url" in refusal.body):
        return ModelError(f"The Ollama at {url} is not signed in, which its cloud models need. Run `ollama signin`.")
    if status == 401:
        return ModelError(
            f"{url} refused the request (401). Set its API key in Models, or with `heedful provider key`."
        )
    if refusal.is_about_money:
        return ModelError(f"The account at {url} is out of credit{because} Add some there, or choose another model.")
    if status == 403:
        return ModelError(
            f"{url} does not allow that{because} Check what your account may use, or choose another model."
        )
    if status == 404 and model and is_own:
        return NoModelError(f"{url} has no model called {model}.", "Choose another", model)
    if status == 404 and model:
        return ModelError(f"{url} cannot serve {model}{because} Choose another model.")
    if status == 404:
        return ModelError(
            f"{url} has no such API{because} Check its address; an OpenAI-compatible one often ends in /v1."
        )
    if status in (429, 503):
        return ModelError(f"{url} is busy or over its limit{because} Wait a little, then try again.")
    if status == 412 or "newer version of Ollama" in said:
        return OutdatedError(
            f"The Ollama at {url} is too old for that model. Upgrade it from ollama.com, or choose another."
        )
    if status == 413 or _OVER_THE_WINDOW.search(said):
        return ModelError(
            f"That is more than the server's window{because} Lower the context-window setting, or raise the server's."
        )
    if 300 <= status < 400:
        return ModelError(
            f"{url} redirects elsewhere ({status}), where no chat or key is sent unasked. Add the final address instead."
        )
    return ModelError(f"The model server reported: {said or status}. Try again, or choose another model.")


def unreachable(url: str) -> NoModelError:
    return NoModelError(f"No model server answers at {url}.", "Start it")


def silent(url: str) -> ModelError:
    return ModelError(f"The model server at {url} stopped responding. Restart it, then try again.")


def broken(url: str) -> ModelError:
    return ModelError(f"The answer from {url} broke off. What arrived was kept. Check the server, then try again.")


def nonsense(url: str) -> ModelError:
    return ModelError(
        f"The server at {url} sent something that is not a model's answer. Check its address, then try again."
    )
