"""The window of render_mode="human"."""

import numpy as np
from numpy.typing import NDArray

from fastale._base.errors import import_extra

_ZOOM = (4, 3)  # Atari pixels are wider than they are tall


class Window:
    def __init__(self, title: str, fps: float) -> None:
        self._pygame = import_extra("pygame", "human")
        self._title, self._fps = title, fps
        self._clock = self._pygame.time.Clock()

    def show(self, screen: NDArray[np.uint8]) -> None:
        pygame = self._pygame
        size = (screen.shape[1] * _ZOOM[0], screen.shape[0] * _ZOOM[1])
        pygame.display.init()
        surface = pygame.display.get_surface()
        if surface is None or surface.get_size() != size:
            surface = pygame.display.set_mode(size)
            pygame.display.set_caption(self._title)
        pygame.event.pump()
        picture = pygame.surfarray.make_surface(screen.swapaxes(0, 1))
        surface.blit(pygame.transform.scale(picture, size), (0, 0))
        pygame.display.flip()
        self._clock.tick(self._fps)

    def close(self) -> None:
        self._pygame.display.quit()
