"""Rows, label sets, scales and language: what a review is, wherever it came from."""
