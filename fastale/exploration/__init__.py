"""Go-Explore's exploration phase (Ecoffet et al., 2021)."""

from fastale._base.public import publish
from fastale.exploration.archive import Archive
from fastale.exploration.entry import Entry, Milestone
from fastale.exploration.loop import explore
from fastale.exploration.settings import Settings

__all__ = ["Archive", "Entry", "Milestone", "Settings", "explore"]

publish(globals())
