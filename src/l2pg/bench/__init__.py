"""Benchmarks: protocols, significance, result tables and figures."""
