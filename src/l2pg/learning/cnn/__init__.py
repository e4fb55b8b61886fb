"""Training the CNN: gradients, the learning step, the lenders' average and its mask."""
