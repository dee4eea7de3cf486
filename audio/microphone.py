"""A microphone as an endless stream of 16-bit mono at 16 kHz."""

import atexit
import threading
from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.audio.backlog import CHUNK_SECONDS, Backlog
from locutor.audio.convert import to_pcm
from locutor.device.errors import AudioError

CLOSING_SECONDS = 2


def record(device: str | None = None) -> Generator[NDArray[np.int16], None, None]:
    """Chunks as they arrive, until it is closed. `device` is a number or part of a name; None is the default.

    An `AudioWarning` reports any audio that is dropped.
    """
    try:
        import sounddevice
    except ImportError:
        raise AudioError("a microphone needs an extra: pip install '.[mic]' in Locutor's folder") from None
    except OSError:
        raise AudioError("a microphone needs the PortAudio library (on Debian, libportaudio2)") from None

    name, wanted = f"microphone {device}" if device else "microphone", _number_or_name(device)
    try:
        rate = round(sounddevice.query_devices(wanted, "input")["default_samplerate"])  # many offer no other
        backlog = Backlog(name, rate)
        stream = sounddevice.InputStream(rate, round(rate * CHUNK_SECONDS), wanted, 1, "int16", callback=backlog.keep)
        stream.start()
    except (sounddevice.PortAudioError, ValueError, OverflowError) as error:
        cause, inputs = str(error).splitlines()[0].rstrip(":"), _inputs(sounddevice.query_devices())
        raise AudioError(f"{name}: cannot be opened ({cause}); {inputs}") from None

    try:
        yield from to_pcm(backlog, rate)
    except TimeoutError:
        # With a sound server that has died or frozen, PortAudio can wait for ever, here and again at exit.
        closer = threading.Thread(target=stream.close, daemon=True)
        closer.start()
        closer.join(CLOSING_SECONDS)
        if closer.is_alive():
            atexit.unregister(sounddevice._exit_handler)
        raise AudioError(f"{name}: has stopped sending audio") from None
    except BaseException:
        stream.close()
        raise


def _number_or_name(device: str | None) -> int | str | None:
    return int(device) if device and device.isdecimal() else device


def _inputs(devices: Any) -> str:
    names = [f"{device['index']} ({device['name']})" for device in devices if device["max_input_channels"]]
    return f"the inputs are {', '.join(names)}" if names else "this computer has no audio input"
