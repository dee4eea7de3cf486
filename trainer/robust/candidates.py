"""The front end of `robust`, `tiny` and `phone`, its 84 candidate features, and where the searches start."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from locutor.device.front_end import Bands, FrontEnd
from locutor.trainer import front_end as design
from locutor.trainer.scale import Scale

CEPSTRA = 28
CANDIDATES = [
    design.Candidate(0, mean_share=1),
    *(design.Candidate(row, mean_share=0.99) for row in range(1, CEPSTRA)),
    *(design.Candidate(row, order) for order in (1, 2) for row in range(CEPSTRA)),
]
_ORDER_GAINS = 1, 10 / 4, 100 / 16  # The device's deltas, over a regression's.
GATE = design.GateDesign(margin_db=7.5)
# A mean that starts afresh every three seconds treats a long enrolment as it will treat a short clip.
PRIOR_FRAMES, MEAN_MEMORY = 50, 300


def design_bands(count: int) -> Bands:
    return design.design_bands(
        design.BandDesign(count, 40, 7800, knee_hertz=1000, noise_subtracted=2, noise_residue=0.2, echo_db=6)
    )


def front_end_of(bands: int) -> FrontEnd:
    matrix = design.cepstral_matrix(bands, range(CEPSTRA))
    features = design.design_features(matrix, CANDIDATES, GATE, PRIOR_FRAMES, mean_memory=MEAN_MEMORY)
    return FrontEnd(design_bands(bands), features)


def usual_choice(count: int) -> NDArray[np.intp]:
    """Mostly cepstra, with the first few deltas and double deltas. Not c0: loudness tells more of the room."""
    row = np.arange(CEPSTRA)
    lateness = np.r_[3, row[1:] / 22.5, (row + 0.5) / 6.2, (row + 0.5) / 3.7]
    return np.sort(np.argsort(lateness, kind="stable")[:count])


def rule_of_thumb_weights(scale: Scale, columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each feature's natural spread to the power 0.3, with a root mean square of 1."""
    row_scales = design.row_scales(design.cepstral_matrix(40, range(CEPSTRA)))  # Other counts scale them alike.
    natural = scale.deviation / np.outer(_ORDER_GAINS, row_scales).ravel()
    weights: NDArray[np.float64] = natural[columns] ** 0.3
    return weights / float(np.sqrt(np.mean(weights**2)))


def weight_knots(columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """(columns, knots): how each feature's weight follows from a few, linearly along the cepstra of each order."""
    knots = [(0, 1, 6, 14, CEPSTRA - 1), (0, 13), (0,)]
    orders = [[np.interp(range(CEPSTRA), at, unit) for unit in np.eye(len(at))] for at in knots]
    return np.asarray(block_diag(*orders).T[columns])
