"""How well a model hears the words of labelled clips. A label that it does not know should get no word."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from locutor.trainer.evaluation import Evaluation, percent

# Each figure's key and its name for people. All are percentages.
WORD_FIGURES = {
    "word_error": "Word error",
    "words_missed": "  no word given",
    "words_mistaken": "  another word given",
    "other_words_rejected": "Other words rejected",
}


def word_figures(evaluation: Evaluation, vocabulary: Collection[str]) -> dict[str, float | None]:
    """The values of `WORD_FIGURES`, and None for one that these clips cannot measure."""
    answers = list(zip(evaluation.clips, evaluation.results, strict=True))
    known = np.array([clip.label in vocabulary for clip, _ in answers], bool)
    wrong = np.array([result.word != clip.label for clip, result in answers], bool)
    silent = np.array([result.word is None for _, result in answers], bool)
    return word_shares(known, wrong, silent)


def word_shares(
    known: NDArray[np.bool_], wrong: NDArray[np.bool_], silent: NDArray[np.bool_]
) -> dict[str, float | None]:
    """From whether each clip holds one of the model's words, fails to get that word, and gets none."""
    return {
        "word_error": percent(wrong[known]),
        "words_missed": percent(silent[known]),
        "words_mistaken": percent((wrong & ~silent)[known]),
        "other_words_rejected": percent(silent[~known]),
    }
