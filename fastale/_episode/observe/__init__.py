"""From an emulator to observations: pixels, RAM and cells, behind one interface."""
