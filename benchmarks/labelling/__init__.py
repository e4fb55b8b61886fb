"""What answers about themes and picked rows are worth, and how quick the workbench is."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES: list[str] = ["themes", "labels", "speed"]
