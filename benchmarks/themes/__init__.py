"""Found, named, learned and lent themes."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES = ["quality", "lending", "speed"]
