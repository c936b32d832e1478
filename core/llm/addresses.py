"""Where a model server is, and whether that is this machine."""

import ipaddress
from urllib.parse import urlsplit

from core.base.errors import HeedfulError

OLLAMA_PORT = 11434


def ollama_url(host: str) -> str:
    """Reads an address as Ollama reads OLLAMA_HOST, where 0.0.0.0 is for listening and means this machine."""
    host = host.strip().strip("\"'")
    host = "https://ollama.com" if host.rstrip("/") == "ollama.com" else host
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
    tag = model.partition(":")[2].rpartition(":")[2].lower()
    return tag == "cloud" or tag.endswith("-cloud")


def is_ollama_cloud(url: str) -> bool:
    return url == "https://ollama.com:443"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
