"""Replay memory: an array of observations that stores each distinct frame and row once."""
