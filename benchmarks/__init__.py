"""The measurements of `docs/benchmarks.md`. Run one from the project's folder, with `python -m`."""
