"""Sweeps, comparisons and the papers' tables."""
