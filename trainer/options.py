"""What a user can choose about a training, and what a recipe must offer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from locutor.device.constants import LANES, MAX_CODEWORDS, MAX_FEATURES
from locutor.device.errors import LocutorError
from locutor.device.model import Model, Notes

Method = Literal["ga-lvq", "lvq", "lbg"]  # of designing a codebook
Effort = Literal["quick", "normal", "full"]


@dataclass(frozen=True)
class Options:
    """Everything, besides the speech and the seed, on which a model's bytes depend."""

    recipe: str = "robust"
    features: int | None = None  # None takes the recipe's own number, here and for codewords
    codewords: int | None = None
    codebook: Method = "ga-lvq"
    effort: Effort = "normal"
    from_scratch: bool = False
    enroll: bool = True
    max_flash: int | None = None  # bytes
    max_ram: int | None = None
    guest_rate: float | None = None  # None keeps the usual one
    credits: str = ""  # for the speech, kept in the model
    encoder: Path | None = None  # a published one, for a large model

    @property
    def has_budget(self) -> bool:
        return bool(self.max_flash or self.max_ram)

    def __post_init__(self) -> None:
        Notes("", self.credits)  # refuses too long a text now, not after the searches
        design = self.features, self.codewords, self.codebook != Options.codebook, self.from_scratch, self.has_budget
        if self.encoder and (any(design) or self.recipe not in (Options.recipe, "phone")):
            raise LocutorError(
                "--encoder builds on the built-in phone model, so it takes no option that designs another"
            )
        if self.features is not None and not 1 <= self.features <= MAX_FEATURES:
            raise LocutorError(f"a model has 1 to {MAX_FEATURES} features, not {self.features}")
        if self.codewords is not None and self.codewords not in range(LANES, MAX_CODEWORDS + 1, LANES):
            raise LocutorError(
                f"the number of codewords is a multiple of {LANES} up to {MAX_CODEWORDS}, not {self.codewords}"
            )


class Recipe(Protocol):
    """A way to make models, built as `recipe(corpus, options, run, split)`, which reads the speech once."""

    features: int  # the defaults
    codewords: int
    feature_counts: tuple[int, ...]  # those worth trying within a budget

    def train(self, features: int, codewords: int) -> Model:
        """A calibrated model with nobody enrolled, made by all three searches."""

    def sketch(self, features: int, codewords: int) -> Model:
        """In a second or two, without searches or calibration, a model at least as large as `train` would make."""
