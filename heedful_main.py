"""The `heedful` command's entry point. Its name is Heedful's alone, which `core` and `tui` are not."""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path


def main() -> None:
    # With PYTHONPATH=. in a project that has a `core/`, the usual search would run the user's code.
    for name in ("learners", "core", "tui"):
        spec = PathFinder.find_spec(name, [str(Path(__file__).parent)])
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    from tui.entry import main

    main()


if __name__ == "__main__":
    main()
