"""The scripts behind the figures in `docs/benchmarks`. `README.md` explains them."""
