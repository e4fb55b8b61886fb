"""What an export tells of another client's rows."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES: list[str] = ["exports"]
