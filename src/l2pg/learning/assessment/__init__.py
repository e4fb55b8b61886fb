"""Measuring a domain: held-out scores, label checks and doubts."""
