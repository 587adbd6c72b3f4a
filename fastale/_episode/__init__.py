"""One game under a Config: the rules of reset and step, their saved form, and scripted play."""
