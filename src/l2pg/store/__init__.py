"""The Store: its methods, its schema on disk, and the migration from format 1."""

from l2pg.store.store import Store

__all__ = ["Store"]
