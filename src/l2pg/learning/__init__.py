"""One pipeline: label checks, the merge, training, assessment, suggestions and distilling."""
