"""What a word recogniser is made of, before any training."""

import re
from dataclasses import dataclass, replace

from locutor.device.front_end import FrontEnd
from locutor.export.words import Filler
from locutor.trainer import front_end as design
from locutor.trainer.ga_lvq import CodebookPlan
from locutor.trainer.options import Method
from locutor.trainer.words.network import NetworkDesign

# Many small codebooks beat a few large ones: each table is learnt from as much speech, with fewer entries.
STREAMS = (
    "c0 c1", "c2 c3", "c4 c5", "c6 c7", "c8 c9", "c10 c11", "c12 c13", "c14 c15",
    "dc0 ddc0", "dc1 ddc1", "dc2 ddc2", "dc3 ddc3",
)  # fmt: skip
PLAN = CodebookPlan(population=12, epochs=2, rounds=2, generations=5, max_frames=10_000)
FILLER, NETWORK = Filler(), NetworkDesign()


@dataclass(frozen=True)
class WordDesign:
    streams: tuple[str, ...] = STREAMS  # Each names the same even number of cepstra and their deltas.
    standardised: bool = True  # Otherwise all features share one scale, and keep their relative sizes.
    codewords: int = 16
    states: int = 12  # at most: short words get fewer
    codebook: Method = "ga-lvq"
    plan: CodebookPlan = PLAN
    passes: int = 4  # of Baum-Welch
    copies: int = 512  # degraded ones, of each word
    mean_share: float = 0.85  # Loudness, c0, loses all of its mean.
    prior_frames: int = 60
    look_ahead: int = 0  # frames that wait for a better mean
    margins: tuple[int, int] = (10, 15)  # The frames that the gate keeps before and after a sound.
    filler: Filler | None = FILLER  # Without one there is no network either, and every utterance gets a word.
    network: NetworkDesign = NETWORK
    acoustic_scale: float = 1 / 30  # The HMMs' weight beside the network: their frames and streams are not independent.
    odds: float = 2  # A word is given if it is so much likelier than the next word, and than none.
    prior_odds: float = 0.5  # Of each word against none, before anything is heard.

    def front_end(self, host: FrontEnd) -> FrontEnd:
        """On the host's bands, and with a gate that opens when the host's does."""
        named = re.findall(r"(d*)c(\d+)", " ".join(self.streams))
        cepstra = sorted({int(index) for _, index in named})
        candidates = [
            design.Candidate(
                cepstra.index(int(index)), len(deltas), 0 if deltas else self.mean_share if int(index) else 1
            )
            for deltas, index in named
        ]
        gate = design.GateDesign(before=self.margins[0], after=self.margins[1])
        matrix = design.cepstral_matrix(host.bands.count, cepstra)
        features = design.design_features(matrix, candidates, gate, self.prior_frames, self.look_ahead)
        opening = {name: getattr(host.features, name) for name in ("gate_margin", "gate_rise", "gate_run")}
        return FrontEnd(host.bands, replace(features, **opening))
