from typing import final

from fastale._ale.bridge import Engine
from fastale._ale.calls import AleCalls

@final
class PlainAccess:
    def __init__(self, engine: Engine) -> None: ...

def copies_whole(emulator: AleCalls, engine: Engine) -> bool: ...
