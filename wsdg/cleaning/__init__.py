"""Verdicts on labels, and a person's decisions about them."""
