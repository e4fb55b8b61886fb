"""What picked rows and the running score are worth."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES: list[str] = ["themes"]
