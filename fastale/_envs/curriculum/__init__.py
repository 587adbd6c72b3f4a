"""Episodes that start from a demo (the backward algorithm of Salimans and Chen, 2018)."""
