"""How right the client's report is."""

#: The scripts that `python -m benchmarks` reruns, in order. Each needs only the data folder.
FIGURES = ["details", "findings", "shares", "cost"]
