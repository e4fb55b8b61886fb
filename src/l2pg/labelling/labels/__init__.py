"""Labelling whole reviews: the picks, the running score, and what the store has learned."""
