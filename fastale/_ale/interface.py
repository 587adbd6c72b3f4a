"""A stand-in for ale-py's ALEInterface."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import ale_py

from fastale._ale import Interface, builds, catalog, settings, versions
from fastale._ale.player import ACTIONS, Player
from fastale._ale.versions import HAS_STRENGTH
from fastale._base import notices
from fastale._base.threads.fork_safe import cached_property
from fastale._emulator.emulator import ACTION_CODES, Emulator
from fastale._emulator.engines import why_on_ale
from fastale._emulator.rom import Game

_CODES = {code: code for code in range(ACTION_CODES)} | {40: 0}  # ALE quirk: RESET (40) is a NOOP
_CODES_OF_ACTIONS = {id(action): code for code, action in enumerate(ACTIONS)}  # Enums hash slowly
KINDS = ("Bool", "Float", "Int", "String")  # of settings


class _NoRom:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(Interface, name):  # mock and inspect look around
            raise AttributeError(name)
        raise RuntimeError("ROM not set")


class ALEInterface(Interface):
    """ale_py's class, with the same results from every method and setting, only faster.

    Where ale-py would end the process over a missing ROM or an unknown action, this raises.
    """

    _game_player: Any = _NoRom()  # a Player, or one of ale-py's own
    _successor: Player | None = None  # it takes the game over from ALE at the next reset
    _checker: Emulator | None = None  # while ALE plays, ours first tries what could crash ALE

    def __init__(self) -> None:
        # The base class stays unbuilt, so that its methods raise. Without a ROM they would crash.
        if versions.IS_BEFORE_0_12:  # those versions insist on it
            super().__init__()

    @cached_property
    def _settings_keeper(self) -> ale_py.ALEInterface:
        return settings.original_ale()

    def loadROM(self, rom: str | os.PathLike[str], /) -> None:
        # ALE quirk: "" loads the same ROM again.
        if not (path := os.fsdecode(rom) or self.getString("rom_file")):
            raise ValueError("the ROM's path is empty")
        game, chosen = catalog.loadable(Path(path)), settings.settings_of(self._settings_keeper)
        if chosen["frame_skip"] < 0:
            raise ValueError(f"frame_skip must not be negative, and is {chosen['frame_skip']}")
        player: Player | ale_py.ALEInterface | None = _player_for(game, chosen)
        checker = None
        if isinstance(player, Player):
            notices.taken(f"ale_py.ALEInterface of ale-py {ale_py.__version__}")
            # ALE quirk: a game's own paddle limit overwrites the setting, for later games too.
            chosen["paddle_max"] = player.rom.paddle_max or chosen["paddle_max"]
        else:
            if game and not versions.why_untested(game):
                checker = settings.loaded_emulator(game, chosen)
            player = settings.original_ale(**chosen)
            player.loadROM(path)
            try:
                _check(checker, player.cloneState())
            except ValueError:  # some settings, such as `cpu`, give ALE's states another layout
                checker = None
            chosen = settings.settings_of(player)
        settings.apply(
            {"rom_file": path, "paddle_max": chosen["paddle_max"]}, self._settings_keeper
        )
        self._game_player, self._successor, self._checker = player, None, checker

    def act(self, action: ale_py.Action | int, paddle_strength: float = 1.0) -> int:
        code = _CODES_OF_ACTIONS.get(id(action))
        if code is None:
            given = action.value if isinstance(action, ale_py.Action) else settings.as_int(action)
            if (code := _CODES.get(given)) is None:
                raise ValueError(f"the action must be from 0 to {ACTION_CODES - 1}, not {given}")
        if HAS_STRENGTH or paddle_strength != 1:
            return self._game_player.act(code, paddle_strength)  # type: ignore[no-any-return]
        return self._game_player.act(code)  # type: ignore[no-any-return]

    def reset_game(self) -> None:
        if self._successor:
            state = versions.serialized(self._game_player.cloneState(include_rng=True))
            self._successor.emulator.restore(state, exactly=True)
            self._game_player, self._successor = self._successor, None
        if self._checker and self._checker.rom.resets_draw:  # only those resets can go on for ever
            _check(self._checker, self._game_player.cloneState(include_rng=True))
            self._checker.reset_game()
        self._game_player.reset_game()

    def restoreState(self, state: ale_py.ALEState, /) -> None:
        _check(self._checker, state)
        self._game_player.restoreState(state)

    def restoreSystemState(self, state: ale_py.ALEState, /) -> None:
        _check(self._checker, state)
        self._game_player.restoreSystemState(state)


def _check(checker: Emulator | None, state: ale_py.ALEState) -> None:
    if checker:
        checker.restore(versions.serialized(state), exactly=True)


def _passing_on(name: str, to: str) -> Callable[..., Any]:
    @functools.wraps(getattr(Interface, name))
    def method(self: ALEInterface, /, *arguments: Any, **options: Any) -> Any:
        return getattr(getattr(self, to), name)(*arguments, **options)

    return method


def _accessors(kind: str) -> dict[str, Callable[..., Any]]:
    def getter(self: ALEInterface, key: str | bytes, /) -> Any:
        return getattr(self._settings_keeper, f"get{kind}")(settings.as_text(key))

    def setter(self: ALEInterface, key: str | bytes, value: Any, /) -> None:
        getattr(self._settings_keeper, f"set{kind}")(
            settings.as_text(key), settings.as_kind(kind, value)
        )

    return {f"get{kind}": getter, f"set{kind}": setter}


_ACCESSORS = {name: method for kind in KINDS for name, method in _accessors(kind).items()}
for _name in vars(Interface).keys() - vars(ALEInterface).keys():
    if not _name.startswith(("_", "isSupportedROM", "setLoggerMode")):
        _to = "_settings_keeper" if _name == "getRAMSize" else "_game_player"  # it needs no ROM
        setattr(ALEInterface, _name, _ACCESSORS.get(_name) or _passing_on(_name, _to))


def _player_for(game: Game | None, chosen: settings.Settings) -> Player | None:
    """None if ALE has to play."""
    if game is None:
        notices.left("ALE's emulator for a game", "its ROM is not the one that fastale knows")
        return None
    if reason := why_on_ale() or settings.why_only_ale(chosen) or builds.why_different(game):
        notices.left("ALE's emulator for a game", reason)
        return None
    player = Player(settings.loaded_emulator(game, chosen), chosen["color_averaging"])
    player.follow_installed_ale()
    return player


def in_place_of(ale: ale_py.ALEInterface, game: Game | None) -> ALEInterface:
    """Ours, with the settings and the game of one of ale-py's own.

    ALE plays on, since its states leave some things out. After a reset those do not matter, so ours
    takes over then. Without a `game` it waits for loadROM.
    """
    ours, chosen = ALEInterface(), settings.settings_of(ale)
    settings.apply(chosen, ours)
    ours._game_player, ours._successor = ale, _player_for(game, chosen) if game else None
    return ours


def emulator_under(ale: ale_py.ALEInterface) -> Emulator | None:
    """Our emulator, if the interface shows that one's screen as it is."""
    player = ale._game_player if type(ale) is ALEInterface else None  # a subclass may show anything
    return player.emulator if type(player) is Player and not player.averages_colours else None
