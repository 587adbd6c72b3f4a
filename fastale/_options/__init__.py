"""Config, its presets, and its words: advice on other tools' options, and a description."""
