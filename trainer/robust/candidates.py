"""The front end of the `robust` and `tiny` recipes, its 84 candidate features, and where the searches start."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from locutor.device.front_end import FrontEnd
from locutor.export import front_end as design
from locutor.trainer.scale import Scale

CEPSTRA, BANDS = 28, 40
MATRIX = design.cepstral_matrix(BANDS, range(CEPSTRA))
CANDIDATES = [
    design.Candidate(0, mean_share=1),
    *(design.Candidate(row, mean_share=0.99) for row in range(1, CEPSTRA)),
    *(design.Candidate(row, order) for order in (1, 2) for row in range(CEPSTRA)),
]
FRONT_END = FrontEnd(
    design.design_bands(
        design.BandDesign(BANDS, 40, 7800, knee_hertz=1000, noise_subtracted=2, noise_residue=0.2, echo_db=6)
    ),
    # A mean that starts afresh every three seconds treats a long enrolment as it will treat a short clip.
    design.design_features(MATRIX, CANDIDATES, design.GateDesign(margin_db=7.5), prior_frames=50, mean_memory=300),
)
_ORDER_GAINS = 1, 10 / 4, 100 / 16  # The device's deltas, over a regression's.


def usual_choice(count: int) -> NDArray[np.intp]:
    """Mostly cepstra, with the first few deltas and double deltas. Not c0: loudness tells more of the room."""
    row = np.arange(CEPSTRA)
    lateness = np.r_[3, row[1:] / 22.5, (row + 0.5) / 6.2, (row + 0.5) / 3.7]
    return np.sort(np.argsort(lateness, kind="stable")[:count])


def rule_of_thumb_weights(scale: Scale, columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each feature's natural spread to the power 0.3, with a root mean square of 1."""
    natural = scale.deviation / np.outer(_ORDER_GAINS, design.row_scales(MATRIX)).ravel()
    weights: NDArray[np.float64] = natural[columns] ** 0.3
    return weights / float(np.sqrt(np.mean(weights**2)))


def weight_knots(columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """(columns, knots): how each feature's weight follows from a few, linearly along the cepstra of each order."""
    knots = [(0, 1, 6, 14, CEPSTRA - 1), (0, 13), (0,)]
    orders = [[np.interp(range(CEPSTRA), at, unit) for unit in np.eye(len(at))] for at in knots]
    return np.asarray(block_diag(*orders).T[columns])
