"""Kept for programs that import from here. The code is in ``support/paths.py``."""

from wsdg.support.paths import bundled

__all__ = ["bundled"]
