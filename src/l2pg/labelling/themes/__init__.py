"""Correcting themes: the answers, what follows from them, and what to ask next."""
