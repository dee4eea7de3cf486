"""Find the most accurate feature count and codebook size that fit a device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from locutor.device import Model, Recognizer
from locutor.device.errors import EnrolmentError, LocutorError
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.options import Options, Recipe
from locutor.trainer.run import Run
from locutor.trainer.trials import SECONDS_EACH, short_error

SIZES = (16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
HOUSEHOLD = 5  # the speakers for whom a model with nobody enrolled leaves room


@dataclass(frozen=True)
class Shape:
    features: int
    codewords: int
    flash: int
    ram: int
    error: float | None  # on validation; None if it does not fit


def train_to_fit(recipe: Recipe, corpus: Corpus, options: Options, run: Run) -> Model:
    """The most accurate model within the budget. It says what each shape that it tried would cost."""
    speakers = len(corpus.speakers) if options.enroll else HOUSEHOLD
    run.say(f"Flash is the model with {speakers} speakers, less the runtime's code; RAM is the state, less the stack.")
    model = recipe.train(*_best_shape(recipe, corpus, options, run))
    flash, ram = footprint(model, corpus, options, run)
    if not fits(flash, ram, options):
        raise LocutorError(f"the trained model outgrew its sketch, to {flash} bytes of flash and {ram} of RAM")
    return model


def _best_shape(recipe: Recipe, corpus: Corpus, options: Options, run: Run) -> tuple[int, int]:
    counts = [options.features] if options.features else recipe.feature_counts
    sizes = [options.codewords] if options.codewords else [n for n in SIZES if n <= 2 * recipe.codewords]
    shapes = list(_along_the_limit(recipe, counts, sizes, corpus, options, run))
    run.say("features  codewords  flash bytes  RAM bytes  error on 1 s of validation, before the searches")
    for shape in shapes:
        outcome = "does not fit" if shape.error is None else f"{shape.error:.1%}"
        run.say(f"{shape.features:8}  {shape.codewords:9}  {shape.flash:11}  {shape.ram:9}  {outcome}")
    if not (fitting := [shape for shape in shapes if shape.error is not None]):
        least = shapes[-1]
        raise LocutorError(
            f"no {options.recipe} model fits: the smallest needs {least.flash} bytes of flash and {least.ram} of RAM"
            + ("; --no-enroll leaves these speakers out" if options.enroll else "")
        )
    # Among equals the larger has more to give to the searches.
    best = min(fitting, key=lambda shape: (shape.error, -shape.features * shape.codewords))
    run.say(f"Taking {best.features} features and {best.codewords} codewords.")
    return best.features, best.codewords


def footprint(model: Model, corpus: Corpus, options: Options, run: Run) -> tuple[int, int]:
    """The bytes of the model's file once its speakers are in, and of the runtime's state."""
    names = list(corpus.speakers) if options.enroll else [f"{'x' * 15}{n}" for n in range(HOUSEHOLD)]
    recognizer = Recognizer.new(model)
    for name in corpus.speakers:
        try:
            voice = corpus.voice(name, SECONDS_EACH, run)
            recognizer.enroll("sample", *voice.enrolment, *voice.validation, force=True)
        except EnrolmentError:
            continue
        full = replace(model, speakers=tuple(replace(recognizer.model.speakers[0], name=n) for n in names))
        return len(full.to_bytes()), full.ram_bytes()
    raise too_little_speech(corpus.folder)


def fits(flash: int, ram: int, options: Options) -> bool:
    return flash <= (options.max_flash or flash) and ram <= (options.max_ram or ram)


def _along_the_limit(
    recipe: Recipe, counts: Sequence[int], sizes: Sequence[int], corpus: Corpus, options: Options, run: Run
) -> Iterator[Shape]:
    """From many features to few, with the codebook growing for as long as it fits."""
    first = 0
    for features in sorted(counts, reverse=True):
        for index in range(first, len(sizes)):
            model = recipe.sketch(features, sizes[index])
            flash, ram = footprint(model, corpus, options, run)
            error = short_error(model, corpus, run) if fits(flash, ram, options) else None
            yield Shape(features, sizes[index], flash, ram, error)
            if error is None:
                break
            first = index + 1
