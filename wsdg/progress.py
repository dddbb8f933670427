"""Kept for programs that import from here. The code is in ``support/progress.py``."""

from wsdg.support.progress import Progress, check_cancelled, monitor, report

__all__ = ["Progress", "check_cancelled", "monitor", "report"]
