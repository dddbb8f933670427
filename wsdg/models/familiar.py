""" "None of these": whether a new sample is like anything that a model was trained on."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import gen_batches

from wsdg.arrays import Array, unit_rows

_NEIGHBOURS = 10
_MOST_ROWS = 2000
_REJECTED = 0.03


@dataclass(frozen=True)
class Reference:
    """Trusted training samples, and how close to them a familiar sample lies.

    Attributes
    ----------
    rows : array of shape (n_rows, n_features)
        Of length one, in float16.
    neighbours : int
        A sample's familiarity is its mean cosine to this many nearest rows.
    threshold : float
        A sample with a lower familiarity is unfamiliar.
    """

    rows: Array
    neighbours: int
    threshold: float

    def familiarity(self, X: Array) -> Array:
        """From -1 to 1; low is unlike the training data."""
        rows = self.rows.astype(np.float32)
        parts = [
            np.sort(unit_rows(X[part]) @ rows.T)[:, -self.neighbours :] for part in gen_batches(len(X), 1024)
        ]
        return np.concatenate(parts).mean(axis=1, dtype=np.float64)


def make_reference(X: Array, codes: Array, trusted: Array | None = None) -> Reference:
    """Keep a bounded number of the rows, and set the threshold that rejects few samples like them."""
    rows = unit_rows(X[np.random.default_rng(0).permutation(len(X))[:_MOST_ROWS]]).astype(np.float32)
    neighbours = min(_NEIGHBOURS, len(rows) - 1)
    own = np.sort(rows[:500] @ rows.T)[:, -neighbours - 1 : -1].mean(axis=1)
    return Reference(rows.astype(np.float16), neighbours, float(np.quantile(own, _REJECTED)))
