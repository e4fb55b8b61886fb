"""scikit-learn and Dask. Neither is imported until it is used."""
