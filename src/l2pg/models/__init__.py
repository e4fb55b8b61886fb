"""What predicts: the models, the cascade of stages, explanations and metrics. NumPy only."""
