"""One class for each kind of domain."""
