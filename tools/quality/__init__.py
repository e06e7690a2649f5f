"""The figures in docs/benchmarks.md, against fairly tuned peers. It is not in the wheel."""
