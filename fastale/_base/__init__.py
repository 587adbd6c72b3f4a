"""What any program might need: argument checks, files and threads. It knows nothing of Atari."""
