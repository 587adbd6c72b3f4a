"""Go-Explore's exploration phase (Ecoffet et al., 2021)."""

from fastale.exploration.archive import Archive
from fastale.exploration.loop import explore
from fastale.exploration.settings import Settings

__all__ = ["Archive", "Settings", "explore"]
