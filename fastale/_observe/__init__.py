"""From an emulator to observations: one interface, and pixels and cells behind it."""
