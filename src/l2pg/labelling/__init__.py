"""What the workbench does, with no HTTP: labelling reviews, correcting themes, and saving."""
