"""What users hold: Env and VectorEnv, checkpoints, demos and curricula."""
