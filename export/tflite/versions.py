"""The version that an operator must declare, so that an interpreter too old for it says so when it loads the file.

These follow GetBuiltinOperatorVersion in TensorFlow Lite, for unquantised tensors of up to four axes.
"""

from locutor.export.tflite.graph import Operator

_SMALL_INTEGERS = {"int8": 2, "int16": 3}

# By the type of the first input. Any other type is version 1.
_VERSIONS: dict[str, dict[str, int]] = {
    "ABS": {"int8": 2, "int16": 4, "int32": 5},
    "ADD": {"int8": 2, "int16": 5, "int64": 4},
    "CAST": {"uint32": 2, "int8": 3, "uint16": 4, "float16": 5, "float64": 5},
    "FLOOR_DIV": {"float32": 2, "int8": 3, "int16": 3},
    "GATHER": {"int8": 2, "bool": 3, "int16": 4},
    "MUL": {"int8": 2, "int64": 5, "complex64": 6, "int16": 7},
    "RANGE": {"int64": 2},
    "SLICE": {"int8": 2, "int16": 4},
    "STRIDED_SLICE": {"int8": 2, "bool": 3},
    "SUB": {"int8": 2, "int64": 4},
    "WHERE": dict.fromkeys(["float32", "int8", "int16", "int32", "int64"], 2),
    **{name: {"int8": 2, "int16": 4} for name in ("MAXIMUM", "MINIMUM")},
    **{name: {"int8": 2, "int16": 2} for name in ("EXP", "LOG")},
    **{name: {"int8": 2} for name in ("GREATER", "SUM")},
    **dict.fromkeys(["CONCATENATION", "PADV2", "REDUCE_MAX", "REDUCE_MIN", "TOPK_V2"], _SMALL_INTEGERS),
    **{name: {} for name in ("CUMSUM", "DIV", "FLOOR", "IMAG", "REAL", "RELU_N1_TO_1", "RESHAPE", "RFFT2D")},
    **{name: {} for name in ("CONV_2D", "FULLY_CONNECTED", "SHAPE", "SQRT", "UNSORTED_SEGMENT_SUM")},
}


def operator_version(op: Operator) -> int:
    """Raises KeyError for an operator whose versions have not been looked up."""
    typed = [op.inputs[0], *op.outputs] if op.name == "CAST" else op.inputs[:1]
    return max(_VERSIONS[op.name].get(tensor.dtype.name, 1) for tensor in typed if tensor)
