"""Which observer a Config asks for."""

from __future__ import annotations

from fastale._emulator.rom import Rom
from fastale._observe.observer import Observer
from fastale._observe.pixels import PixelObserver
from fastale._observe.ram import RamObserver
from fastale.config import Config


def observer_for(rom: Rom, config: Config) -> Observer:
    return (RamObserver if config.obs_type == "ram" else PixelObserver)(rom, config)
