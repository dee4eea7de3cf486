"""The embeddings of a published encoder, which the app runs."""

import numpy as np

from locutor.device.arrays import Float32Array
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.twin.fixed import Ints
from locutor.device.twin.pool import to_unit_length


def centred(model: Model, values: Float32Array) -> Ints:
    """At unit length, both before and after the centre is taken off."""
    if not model.large or len(values) != model.large.dimensions or not np.isfinite(values).all():
        raise ModelError("not an embedding of this model's encoder")
    mantissas = np.ldexp(values, 24 - np.frexp(np.abs(values).max())[1]).astype(np.int64)
    return to_unit_length(to_unit_length(mantissas) - model.large.centre)
