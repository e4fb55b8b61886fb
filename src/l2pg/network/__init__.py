"""PyTorch: the CNN, the scratch table, gates, distillation and the training loop."""
