"""Other libraries on the same rows. Their figures do not change with our code."""
