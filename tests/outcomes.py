"""Outcomes with chosen mistakes, for tests of what is said about them."""

import numpy as np

from wsdg.experiments.outcomes import Outcome


def outcome(wrong, n=400):
    """A run that got these of ``n`` test rows wrong."""
    mistakes = np.array([[row, 0, 1] for row in wrong], dtype=np.int32).reshape(-1, 3)
    return Outcome(1 - len(mistakes) / n, 0.1, 100, ("a", "b"), np.array([n, 0]), mistakes, True, ())
