"""A labelling session: the rows to show, the running score, and saving. No HTTP."""
