"""A graph -> the bytes of a .tflite file, by way of the classes generated from TFLite's schema."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
import tflite
from numpy.typing import NDArray

from locutor.export.tflite.graph import Graph, Operator, Tensor
from locutor.export.tflite.versions import operator_version

_SCHEMA_VERSION = 3
_ALIGNMENT = 16  # Kernels read constants in place, with SIMD.
_OPTIONS = {
    "CONV_2D": "Conv2DOptions",
    "GATHER": "GatherOptions",
    "REDUCE_MAX": "ReducerOptions",
    "REDUCE_MIN": "ReducerOptions",
    "SHAPE": "ShapeOptions",
    "STRIDED_SLICE": "StridedSliceOptions",
    "SUM": "ReducerOptions",
}


class Port(NamedTuple):
    """An input or an output of the signature."""

    tensor: Tensor
    length: int
    resizable: bool = False


def serialize(
    graph: Graph, signature: str, inputs: Mapping[str, Port], outputs: Mapping[str, Port], description: str
) -> bytes:
    out = _Writer()
    ports = {port.tensor: (name, port) for name, port in {**inputs, **outputs}.items()}
    used = [*ports, *(tensor for op in graph.operators for tensor in (*op.inputs, *op.outputs) if tensor)]
    tensors = {tensor: place for place, tensor in enumerate(dict.fromkeys(used))}
    codes = list(dict.fromkeys(op.name for op in graph.operators))
    buffers = [out.table("Buffer")]  # The first is empty by convention.

    def places(some: Iterable[Tensor | None]) -> int:
        return out.ints([tensors[tensor] if tensor else -1 for tensor in some])

    def write_tensor(tensor: Tensor) -> int:
        fields = {"type": getattr(tflite.TensorType, tensor.dtype.name.upper())}
        if tensor.value is not None:
            buffers.append(out.table("Buffer", data=out.data(tensor.value)))
            fields |= {"buffer": len(buffers) - 1, "shape": out.ints(tensor.value.shape)}
        if tensor in ports:
            name, port = ports[tensor]
            fields |= {"name": out.text(name), "shape": out.ints([port.length])}
            fields |= {"shape_signature": out.ints([-1])} if port.resizable else {}
        return out.table("Tensor", **fields)

    def write_operator(op: Operator) -> int:
        fields = {"opcode_index": codes.index(op.name), "inputs": places(op.inputs), "outputs": places(op.outputs)}
        if op.options:
            fields["builtin_options_type"] = getattr(tflite.BuiltinOptions, _OPTIONS[op.name])
            fields["builtin_options"] = out.table(_OPTIONS[op.name], **op.options)
        return out.table("Operator", **fields)

    def write_code(name: str) -> int:
        code = getattr(tflite.BuiltinOperator, name)
        version = max(operator_version(op) for op in graph.operators if op.name == name)
        return out.table("OperatorCode", builtin_code=code, deprecated_builtin_code=min(code, 127), version=version)

    def write_ports(named: Mapping[str, Port]) -> int:
        return out.tables(
            out.table("TensorMap", name=out.text(name), tensor_index=tensors[port.tensor])
            for name, port in named.items()
        )

    subgraph = out.table(
        "SubGraph",
        tensors=out.tables(map(write_tensor, tensors)),
        operators=out.tables(map(write_operator, graph.operators)),
        inputs=places(port.tensor for port in inputs.values()),
        outputs=places(port.tensor for port in outputs.values()),
    )
    definition = out.table(
        "SignatureDef", signature_key=out.text(signature), inputs=write_ports(inputs), outputs=write_ports(outputs)
    )
    return out.finish(
        out.table(
            "Model",
            version=_SCHEMA_VERSION,
            description=out.text(description),
            operator_codes=out.tables(map(write_code, codes)),
            subgraphs=out.tables([subgraph]),
            buffers=out.tables(buffers),
            signature_defs=out.tables([definition]),
        )
    )


class _Writer:
    """Each method writes one object and returns its offset."""

    def __init__(self) -> None:
        self._builder = flatbuffers.Builder()

    def table(self, kind: str, /, **fields: int) -> int:
        getattr(tflite, f"{kind}Start")(self._builder)
        for name, value in fields.items():
            getattr(tflite, f"{kind}Add{name.title().replace('_', '')}")(self._builder, value)
        return int(self._builder.EndObject())

    def tables(self, offsets: Iterable[int]) -> int:
        written = list(offsets)
        self._builder.StartVector(4, len(written), 4)
        for offset in reversed(written):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def ints(self, values: Sequence[int]) -> int:
        return int(self._builder.CreateNumpyVector(np.array(values, np.int32)))

    def text(self, text: str) -> int:
        return int(self._builder.CreateString(text))

    def data(self, array: NDArray[Any]) -> int:
        self._builder.Prep(_ALIGNMENT, array.nbytes)
        return int(self._builder.CreateByteVector(array.astype(array.dtype.newbyteorder("<")).tobytes()))

    def finish(self, root: int) -> bytes:
        self._builder.Finish(root, file_identifier=b"TFL3")
        return bytes(self._builder.Output())
