"""Scoring files and folders, here or on Dask. Dask is imported only when it is used."""
