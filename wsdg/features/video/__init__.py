"""Decoding clips, and describing their motion."""
