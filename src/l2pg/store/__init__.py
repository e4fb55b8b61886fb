"""The Store: domains, locking, and the format on disk."""

from l2pg.store.reports import DomainInfo, LearnReport
from l2pg.store.store import Store

__all__ = ["DomainInfo", "LearnReport", "Store"]
