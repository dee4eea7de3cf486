"""A corpus -> a model with its speakers enrolled."""

from pkgutil import resolve_name

from threadpoolctl import threadpool_limits

from locutor.device import Model, Recognizer
from locutor.device.errors import EnrolmentError, LocutorError
from locutor.device.recognizer import BUILT_IN_MODELS
from locutor.trainer import budget
from locutor.trainer.corpus import Corpus, read
from locutor.trainer.options import Options, Recipe
from locutor.trainer.run import Run
from locutor.trainer.split import LEAST_SPEAKERS, Split

# By name, since their libraries take a second to import, and a family that builds on a built-in model needs none.
RECIPES = {
    "robust": "locutor.trainer.robust.recipe:RobustRecipe",
    "tiny": "locutor.trainer.robust.recipe:RobustRecipe",
    "phone": "locutor.trainer.phone.recipe:PhoneRecipe",
    "paper": "locutor.trainer.paper:PaperRecipe",
}
LARGE = "locutor.trainer.large.recipe:train_large"
ENOUGH_SPEAKERS = 100  # to learn how voices differ, and how rarely a guest passes


def train(corpus: Corpus, options: Options, run: Run) -> Model:
    """The same corpus, options and seed give the same bytes. Inputs that it left out are in `run.skipped`."""
    if options.recipe not in RECIPES:
        raise LocutorError(f"there is no recipe called {options.recipe}: choose {' or '.join(RECIPES)}")
    built_in = _built_in(corpus, options, run)
    is_small = built_in and len(corpus.speakers) < ENOUGH_SPEAKERS
    if built_in and is_small:
        run.say(
            f"Too few speakers to learn from ({len(corpus.speakers)} of {ENOUGH_SPEAKERS}), so this builds on the"
            f" built-in {built_in.notes.recipe} model. --from-scratch runs the searches anyway."
        )
    if options.encoder:
        model: Model = resolve_name(LARGE)(corpus, options.encoder, options, run)
    else:
        model = built_in if built_in and is_small else _search(corpus, options, built_in, run)
    if options.guest_rate is not None:
        model = model.with_guest_rate(options.guest_rate)
    # A rule that was learnt from a handful of voices cannot judge what is a mistake.
    unchecked = not built_in and len(corpus.speakers) < LEAST_SPEAKERS
    return enroll_everyone(model, corpus, run, unchecked) if options.enroll else model


def enroll_everyone(model: Model, corpus: Corpus, run: Run, force: bool = False) -> Model:
    recognizer = Recognizer.new(model)
    with run.progress("enrolment", len(corpus.speakers)) as bar:
        for name, clips in corpus.speakers.items():
            try:
                enrolment = recognizer.enroll(name, *(read(clip.path, run) for clip in clips), force=force)
                if enrolment.similar_to or enrolment.left_out_seconds:
                    run.say(f"{name}: {enrolment.advice}")
            except EnrolmentError as error:
                # A large corpus always has a few with a word or two. In a household, everyone is wanted.
                run.skip(error, is_failure=len(corpus.speakers) < ENOUGH_SPEAKERS)
            bar.update()
    if not recognizer.speakers:
        raise LocutorError(f"{corpus.folder}: nobody in it could be enrolled")
    return recognizer.model.without_histories()


def _built_in(corpus: Corpus, options: Options, run: Run) -> Model | None:
    """The built-in model that would do, unless the options ask for something else."""
    has_own_design = options.encoder or options.features or options.codewords or options.codebook != Options.codebook
    if options.from_scratch or has_own_design or options.recipe not in BUILT_IN_MODELS:
        return None
    for model in map(Model.built_in, BUILT_IN_MODELS[BUILT_IN_MODELS.index(options.recipe) :]):  # the largest first
        if not options.has_budget or budget.fits(*budget.footprint(model, corpus, options, run), options):
            return model
    return None


def _search(corpus: Corpus, options: Options, built_in: Model | None, run: Run) -> Model:
    speakers = len(corpus.speakers)
    if speakers < 2:
        raise LocutorError(f"{corpus.folder}: the searches need two speakers or more, each in a subfolder")
    if speakers < LEAST_SPEAKERS and options.guest_rate != 1:
        raise LocutorError(
            f"{corpus.folder}: {speakers} speakers cannot show what guests sound like, and the searches need"
            f" {LEAST_SPEAKERS}: build on a built-in model, as `train` does with no option but -o,"
            " or give --guest-rate 100% if no guest will ever speak"
        )
    if speakers < ENOUGH_SPEAKERS:
        run.say(f"Learning from only {speakers} speakers, so the guest rate will be a rough estimate.")
    single = sum(len({clip.recording for clip in clips}) == 1 for clips in corpus.speakers.values())
    if single and not corpus.validation:
        run.say(
            f"{single} of {speakers} speakers have no other recording (subfolder) to validate on,"
            " so their part of the validation is optimistic."
        )
    make_recipe, split = resolve_name(RECIPES[options.recipe]), Split.of(corpus, run)
    from locutor.trainer.comparison import compare  # Slow to import, as the recipes are.

    # The searches fill the cores themselves, and BLAS rounds differently on each number of threads.
    # The limit reaches only the libraries that are loaded by now.
    with threadpool_limits(1):
        recipe: Recipe = make_recipe(corpus, options, run, split)
        if options.has_budget:
            model = budget.train_to_fit(recipe, corpus, options, run)
        else:
            model = recipe.train(options.features or recipe.features, options.codewords or recipe.codewords)
        if options.recipe not in BUILT_IN_MODELS or speakers < LEAST_SPEAKERS:
            return model
        rival = built_in or Model.built_in(options.recipe)
        comparison = compare(model, rival, corpus, split.judges, options.effort, run)
    run.say(f"This model, beside the built-in {rival.notes.recipe}: {comparison}")
    if built_in and not comparison.is_better:
        run.say("That is no clear gain, so this keeps the built-in model. --from-scratch writes its own anyway.")
        return built_in
    return model
