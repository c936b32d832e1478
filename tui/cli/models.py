"""Commands for set-up, models and their servers."""

import asyncio
from dataclasses import asdict
from pathlib import Path

import click

from core.llm import endpoints, keys
from core.upkeep import setup as steps
from tui.cli import options
from tui.cli.printing import show_progress
from tui.cli.session import Result, Session, command

model = click.Group("model", help="List, pull and remove models.")
provider = click.Group("provider", help="Add other model servers, and their API keys.")


@command()
@options.yes_option
@click.option(
    "--model", "wanted", default="", metavar="M", help="This model. hf:OWNER/NAME takes one from Hugging Face."
)
@click.option("--encoder-only", is_flag=True, help="Only the small models that memory runs on.")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take those from this folder.",
)
def setup(session: Session, yes: bool, wanted: str, encoder_only: bool, source: Path | None) -> Result:
    """Get memory's models, Ollama and a model, each only if it is missing."""

    home = session.home
    asyncio.run(show_progress(steps.get_local_models(home, source)))
    if encoder_only:
        return Result({"model": home.settings.get("model") or None}, ["Memory's models are ready."])
    lacking = asyncio.run(steps.needs(home, wanted))
    if lacking.model:
        session.confirm(f"Download {lacking.offer(wanted)}?", yes)
    asyncio.run(show_progress(steps.get_model(home, wanted)))
    name = home.settings.get("model")
    return Result({"model": name}, [f"Ready, with {name}.", *([steps.WEAK] if steps.is_weak(name) else [])])


@command(model, "list")
@click.option("--provider", "name", default="", help="Those of this provider, instead of Ollama's.")
def list_models(session: Session, name: str) -> Result:
    """List the models."""

    found = asyncio.run(session.home.models.listed(name))
    lines = [f"{each.name}{'  (cloud)' * each.remote}" for each in found]
    return Result({"models": list(map(asdict, found))}, lines or ["There are none. `heedful setup` gets one."])


@command(model)
@click.argument("name")
def pull(session: Session, name: str) -> Result:
    """Download a model from Ollama's library, or hf:OWNER/NAME from Hugging Face."""

    asyncio.run(show_progress(steps.pull(session.home, name)))
    return Result({"model": steps.local_name(name)}, [f"Pulled {steps.local_name(name)}."])


@command(model, "remove")
@click.argument("name")
@options.yes_option
def remove_model(session: Session, name: str, yes: bool) -> Result:
    """Remove a model from Ollama."""

    session.confirm(f"Remove {name} from Ollama?", yes)
    asyncio.run(session.home.models.remove(name))
    return Result({"model": name}, [f"Removed {name}."])


@command(provider, "add")
@click.argument("name")
@click.argument("url")
@click.option("--kind", type=click.Choice(["openai", "ollama"]), default="openai", help="Its API. openai by default.")
def add_provider(session: Session, name: str, url: str, kind: str) -> Result:
    """Add a server. Its models are then called MODEL@NAME."""

    added = endpoints.add(session.home.settings, name, kind, url)
    session.home.models.forget()
    return Result(
        {"provider": vars(added)}, [f"Added. If it needs an API key, run `heedful provider key {added.name}`."]
    )


@command(provider, "list")
def list_providers(session: Session) -> Result:
    """List the added servers."""

    found = endpoints.all_endpoints(session.home.settings)
    return Result(
        {"providers": list(map(vars, found))}, [f"{e.name}  {e.url}  ({e.kind})" for e in found] or ["There are none."]
    )


@command(provider)
@click.argument("name")
def key(session: Session, name: str) -> Result:
    """Put a server's API key in the keyring. It is asked for masked, or read from standard input."""

    endpoint = endpoints.find(session.home.settings, name)
    keys.store(endpoint.name, endpoint.url, session.secret("API key"))
    return Result({"provider": vars(endpoint)}, [f"Saved in the keyring. It goes only to {endpoint.url}."])


@command(provider, "remove")
@click.argument("name")
def remove_provider(session: Session, name: str) -> Result:
    """Remove a server and its key."""

    removed = endpoints.remove(session.home.settings, name)
    session.home.models.forget()
    return Result({"provider": vars(removed)}, [f"Removed {name}."])
