"""The runtime again as a TFLite graph, in floats. Each stage is named after the twin's module that it follows."""

import zlib

SIGNATURE = "identify"
LONGEST_SECONDS = 300  # The graph holds all of a clip in memory at once.


def checksum(flatbuffer: bytes) -> bytes:
    """Follows the flatbuffer in the file, where interpreters ignore it."""
    return zlib.crc32(flatbuffer).to_bytes(4, "little")
