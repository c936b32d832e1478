"""Benchmarks. Run one with `make bench NAME=…`; `docs/benchmarks.md` has their figures."""

import core  # noqa: F401 - before numpy, as in the product
