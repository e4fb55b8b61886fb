"""How right the answers are, and what earlier clients add."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES: list[str] = ["sentiment", "own_labels", "aspects", "lifecycle", "stages", "foreign"]
