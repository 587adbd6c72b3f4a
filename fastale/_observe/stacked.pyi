from typing_extensions import disjoint_base

from fastale._observe.observer import Observer
from fastale.config import Config

@disjoint_base
class StackedObserver(Observer):
    def __init__(
        self, config: Config, screen_height: int, frame: tuple[int, int, int], span: int
    ) -> None: ...
