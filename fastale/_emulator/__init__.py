"""The emulator that episodes play on: csrc/games/ behind one interface. It knows no ale_py."""
