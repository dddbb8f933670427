"""Decoding pictures, and their encoders."""
