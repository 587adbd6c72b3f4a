"""One game under a Config: what the agent sees, the rules of reset and step, and its state."""
