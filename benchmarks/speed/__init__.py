"""Time and memory. These need an idle machine."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES = ["commands", "serve", "release", "peers"]
