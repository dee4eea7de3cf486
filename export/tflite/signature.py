"""The whole graph, and what an app sees of it (see docs/tflite.md)."""

import numpy as np

from locutor.device.constants import SAMPLE_RATE
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.twin.score import Scorer
from locutor.export.tflite import SIGNATURE, checksum
from locutor.export.tflite.bands import measure
from locutor.export.tflite.cepstra import make_features
from locutor.export.tflite.decision import decide
from locutor.export.tflite.encoder import embed
from locutor.export.tflite.flatbuffer import Port, serialize
from locutor.export.tflite.graph import Graph, Tensor
from locutor.export.tflite.score import compare
from locutor.export.tflite.statistics import Statistics


def to_tflite(model: Model) -> bytes:
    if not model.speakers:
        raise ModelError("nobody is enrolled, and a TFLite model cannot enrol anyone")
    graph = Graph()
    pcm = Tensor(graph, np.dtype(np.float32))
    levels = measure(model.front_end.bands, pcm)
    features, frames = make_features(model.front_end, levels)
    embedding = embed(model.front_end.bands, model.encoder, levels) if model.encoder else None
    scorer = Scorer(model, model.speakers)
    decision = decide(scorer, *compare(scorer, Statistics(model, features), embedding, frames.maximum(1)), frames)

    # Swift's interpreter has no tensors of strings.
    names = np.frombuffer("\n".join(model.names).encode(), np.uint8)
    lengths = {"scores": len(model.speakers), "names": len(names)}
    answers = decision._asdict() | {"names": graph.constant(names, np.uint8)}
    outputs = {name: Port(tensor.reshape(-1), lengths.get(name, 1)) for name, tensor in answers.items()}
    description = f"Locutor speaker identification, recipe {model.notes.recipe}. {model.notes.credits}"
    inputs = {"pcm": Port(pcm, SAMPLE_RATE, resizable=True)}
    flatbuffer = serialize(graph, SIGNATURE, inputs, outputs, description)
    return flatbuffer + checksum(flatbuffer)
