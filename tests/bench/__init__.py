"""Benchmarks. Run one with `make bench NAME=…`; `docs/benchmarks.md` has their figures."""
