"""The kinds of channel in which the guest rate must hold. Each does one harm thoroughly, and others a little."""

from dataclasses import replace

from locutor.trainer.channel import ANYWHERE, Channels
from locutor.trainer.corpus import Corpus, load_sounds

_QUIET = Channels(
    room_odds=0.15,
    reverberation_seconds=(0.1, 0.5),
    echo_to_direct_db=(-15, 0),
    hiss_snr_db=(30, 80),
    clatter_odds=0,
    colour_db=4,
    high_pass_odds=0.2,
    electric_snr_db=(50, 110),
    compressor_odds=0.05,
    gain_db=ANYWHERE.gain_db,
)
_ECHOING = replace(_QUIET, room_odds=1, reverberation_seconds=(0.15, 0.9), echo_to_direct_db=(-12, 6))
_NOISY = replace(_QUIET, hiss_snr_db=(8, 35), clatter_odds=0.4, clatter_snr_db=(8, 30), hum_odds=0.1)

AS_RECORDED, REAL_CODEC, ANYTHING = "as recorded", "real codec", "anything"
KINDS = {
    AS_RECORDED: None,
    "microphone": replace(_QUIET, colour_db=10, high_pass_odds=0.8, low_pass_odds=0.1),
    "narrow band": replace(_QUIET, low_pass_odds=1),
    "top cut": replace(_QUIET, low_pass_odds=1, low_pass_hertz=(5500, 7800)),
    "telephone": replace(
        _QUIET, high_pass_odds=1, high_pass_hertz=(200, 450), low_pass_odds=1, low_pass_hertz=(3200, 4000)
    ),
    "room": _ECHOING,
    "noise": _NOISY,
    "noisy room": replace(
        _ECHOING, hiss_snr_db=(10, 35), clatter_odds=0.5, hum_odds=0.1, colour_db=9, high_pass_odds=0.5
    ),
    "machine": replace(
        _ECHOING, hiss_snr_db=(18, 45), clatter_odds=1, clatter_snr_db=(12, 26), colour_db=9, high_pass_odds=0.5
    ),
    "noise suppressor": replace(_QUIET, suppressor_odds=1, hiss_snr_db=(15, 60), room_odds=0.3),
    "real filter": replace(_QUIET, real_filter_odds=1, hiss_snr_db=(20, 80)),
    "codec": replace(_QUIET, codec_odds=1, low_pass_odds=0.6, low_pass_hertz=(3300, 5500)),
    REAL_CODEC: replace(_QUIET, real_codec_odds=1),
    ANYTHING: replace(ANYWHERE, colour_db=8, hiss_snr_db=(15, 70), clatter_snr_db=(12, 35)),
}

Kinds = dict[str, Channels | None]


def kinds_for(corpus: Corpus) -> Kinds:
    """With the corpus's recorded noises and rooms."""
    noises, rooms = load_sounds(corpus.noise), load_sounds(corpus.rooms)
    return {name: kind and replace(kind, noises=noises, rooms=rooms) for name, kind in KINDS.items()}
