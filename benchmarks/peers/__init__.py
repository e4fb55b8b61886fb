"""Other libraries on the same rows. Of these figures, only `ours` change with our code."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES = ["ours"]
