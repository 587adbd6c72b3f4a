"""What ReplayResetEnv takes beside a Config. docs/demos.md gives each one's rule."""

import dataclasses

from fastale._base import checks
from fastale._options.config import MAX_COUNT


@dataclasses.dataclass(frozen=True)
class ReplayResetOptions:
    frac_sample: float = 0.2
    allowed_lag: int = 50
    allowed_score_deficit: float = 0
    reset_steps_ignored: int = 0
    inc_entropy_threshold: int = 100

    def __post_init__(self) -> None:
        checks.number("frac_sample", self.frac_sample, 0, 1)
        checks.number("allowed_score_deficit", self.allowed_score_deficit, 0)
        for name in ("allowed_lag", "reset_steps_ignored", "inc_entropy_threshold"):
            checks.integer(name, getattr(self, name), 0, MAX_COUNT)
