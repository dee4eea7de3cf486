"""The Python interface to a model: enrol people, and say who is speaking."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from locutor.device.advice import describe, explain
from locutor.device.answers import Enrolment, Event, Result, Status
from locutor.device.constants import FRAMES_PER_SECOND, OCTAVE, SAMPLE_RATE
from locutor.device.engine import Decision, Engine, RawEvent
from locutor.device.errors import LocutorError, ModelError, Refusal
from locutor.device.model import Model
from locutor.device.names import canonical_name, find_name
from locutor.device.roster import Report, Roster
from locutor.device.rule import MILLION
from locutor.device.runtimes import choose_runtime, make_engine, make_roster
from locutor.device.samples import Audio, chunks
from locutor.device.speakers import Speaker

Base: TypeAlias = str | os.PathLike[str] | Model

BUILT_IN_MODELS = ("phone", "robust", "tiny")


class Recognizer:
    """Audio is mono, at `rate`: an int16 array, a float array within -1 to 1, or an iterable of such chunks.

    Several threads may identify, verify and listen at once. Change speakers from one thread at a time.
    """

    def __init__(self, model: Model, runtime: str | None = None) -> None:
        self.runtime = choose_runtime(runtime)
        self._model = model
        self._idle_engines: list[tuple[Engine, Model]] = []  # Each with the model that it last served.
        self._path: Path | None = None
        # By each file that it has opened or saved, its own model at that time. It follows only the first of them.
        self._origins: dict[Path, Model] = {}
        self._last_roster: Roster | None = None

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], runtime: str | None = None, *, base: Base | None = None
    ) -> "Recognizer":
        """With a `base`, a file that does not exist yet opens as that base with nobody enrolled."""
        recognizer = cls.new(base, runtime) if base and not Path(path).exists() else cls(Model.load(path), runtime)
        recognizer._path = Path(path).resolve()
        recognizer._origins[recognizer._path] = recognizer._model
        return recognizer

    @classmethod
    def new(cls, base: Base = "robust", runtime: str | None = None) -> "Recognizer":
        """With nobody enrolled, on a built-in model (`phone`, `robust` or `tiny`), a model file or a model."""
        if not isinstance(base, Model):
            base = Model.built_in(str(base)) if base in BUILT_IN_MODELS else Model.load(base)
        return cls(replace(base, speakers=()), runtime)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def speakers(self) -> tuple[str, ...]:
        return self._model.names

    @property
    def guest_rate(self) -> float:
        """The share of guests that may get a name. A lower one also turns more owners away."""
        return self._model.rule.guests_per_million / MILLION

    @guest_rate.setter
    def guest_rate(self, rate: float) -> None:
        self._model = self._model.with_guest_rate(rate)

    def find(self, name: str) -> Speaker | None:
        """Whoever has this name, in any case and spacing."""
        model = self._model
        place = find_name(model.names, name if name in model.names else unicodedata.normalize("NFC", name))
        return None if place is None else model.speakers[place]

    def prepare(self) -> None:
        """Loads now what the first clip would: a large model's encoder, which may be missing."""
        with self._engine(self._model):
            pass

    def identify(self, audio: Audio, rate: int = SAMPLE_RATE) -> Result:
        model = self._model
        with self._engine(model) as engine:
            for chunk in chunks(audio, rate, self.runtime):
                engine.feed(chunk)
            engine.end_utterance()
            return _result(engine.identify(), model)

    def verify(self, name: str, audio: Audio, rate: int = SAMPLE_RATE) -> Result:
        """A `match` only if `identify` would give this name."""
        name = self._enrolled(name).name
        result = self.identify(audio, rate)
        if result.speaker in (name, None):
            return result
        return replace(result, status=Status.UNKNOWN, speaker=None)

    def listen(self, audio: Audio, rate: int = SAMPLE_RATE) -> Iterator[Event]:
        """Finds each speaker's turns in a stream of any length, and answers for each as soon as it can."""
        model = self._model
        with self._engine(model) as engine:
            for chunk in chunks(audio, rate, self.runtime):
                if model is not self._model:
                    _update(engine, model := self._model)
                for event in engine.listen(chunk):
                    yield _event(event, model)
            if last := engine.stop_listening():
                yield _event(last, model)

    def enroll(self, name: str, *utterances: Audio, rate: int = SAMPLE_RATE, force: bool = False) -> Enrolment:
        """Adds a speaker, or more speech to one who is enrolled. `save` keeps this change and those below.

        It leaves out other voices, noise and repeats, or refuses. With `force` it takes all the audio.
        """
        known, roster = self.find(name), self._roster()
        name = known.name if known else canonical_name(name)
        refusal, report = roster.enroll(name, (chunks(each, rate, self.runtime) for each in utterances), force)
        self._adopt(roster, refusal, name, report)
        return describe(report, self._model)

    def undo(self, name: str) -> None:
        """Takes back a speaker's last enrolment or import, up to eight times. To undo their first removes them."""
        name, roster = self._enrolled(name).name, self._roster()
        self._adopt(roster, roster.undo(name), name)

    def rename(self, name: str, new_name: str) -> None:
        name, new_name, roster = self._enrolled(name).name, canonical_name(new_name), self._roster()
        self._adopt(roster, roster.rename(name, new_name), new_name)

    def remove(self, name: str) -> None:
        name, roster = self._enrolled(name).name, self._roster()
        self._adopt(roster, roster.remove(name), name)

    def export_speaker(self, name: str) -> bytes:
        """One person's record, which `import_speaker` puts into any model on the same base. They stay in this one."""
        return self._enrolled(name).section

    def import_speaker(self, record: bytes, name: str | None = None, *, force: bool = False) -> str:
        """Returns their name: by default the record's own.

        Only `force` replaces someone of that name, or takes a voice that is enrolled under another. A built-in model
        that holds nothing yet becomes the earlier release's one, if the record is from that.
        """
        try:
            speaker = Speaker.read(bytes(record))
        except ModelError:
            raise ModelError("not a speaker's record, or a damaged one") from None
        known = self.find(name := speaker.name if name is None else name)
        name = known.name if known else canonical_name(name)
        if (base := Model.once_built_in(speaker.identity)) and self._is_unused_built_in():
            self._model = base.with_guest_rate(self.guest_rate)
            self._idle_engines.clear()
        roster = self._roster()
        refusal, report = roster.put(speaker, name, join=False, force=force), Report()
        if refusal is Refusal.VOICE_TAKEN:
            from locutor.device.twin.same_voice import find_voice  # Only the message needs it.

            report = Report(similar_to=self._model.speakers.index(find_voice(self._model, speaker)))
        self._adopt(roster, refusal, name, report)
        return name

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Writes the model, by default to where it came from. What others have changed in that file stays."""
        from locutor.device.saving import replace_file  # Its imports would slow every `identify` command.

        if (path := path or self._path) is None:
            raise LocutorError("this recogniser has no file yet: give `save` a path")
        target, model = Path(path).resolve(), self._model

        def merged() -> bytes:
            nonlocal model
            if target.exists() and target.stat().st_size:
                model = self._merged(Model.read(target), self._origins.get(target))
            return model.to_bytes()

        try:
            replace_file(target, merged)
        except (ModelError, OSError) as error:
            raise ModelError(f"{path}: not saved: {getattr(error, 'strerror', error)}") from None
        if target == next(iter(self._origins), target):
            self._idle_engines.clear()  # The file may have brought other words, or another rule.
            self._model = model
        self._path, self._origins[target] = target, self._model

    def _merged(self, theirs: Model, origin: Model | None) -> Model:
        """The file's model with our changes. `origin` is ours when we last opened or saved that file, if we did."""
        ours = self._model
        if theirs.identity != ours.identity:
            if theirs.speakers:
                raise ModelError("it holds speakers of another model, who would be lost: open that file to add to it")
            if theirs.words:
                raise ModelError("it holds words of another model, which would be lost")
            return ours
        if origin and theirs.to_bytes() == origin.to_bytes():
            return ours
        if not origin:
            theirs = replace(
                ours, words=ours.words or theirs.words, speakers=theirs.speakers, histories=theirs.histories
            )
        roster = make_roster(theirs, self.runtime)
        if name := roster.merge(origin, ours):
            raise ModelError(f"another change to {name} in that file would be lost: open it, and make this one again")
        return roster.model

    def _is_unused_built_in(self) -> bool:
        model, name = self._model, self._model.notes.recipe
        is_built_in = name in BUILT_IN_MODELS and Model.built_in(name).identity == model.identity
        return is_built_in and not model.speakers and not model.words

    def _enrolled(self, name: str) -> Speaker:
        if speaker := self.find(name):
            return speaker
        raise explain(Refusal.NO_SUCH_NAME, canonical_name(name), self._model)

    def _roster(self) -> Roster:
        """Made at the first change, so that a program that only identifies never waits for it."""
        if not self._last_roster or self._last_roster.model is not self._model:
            self._last_roster = make_roster(self._model, self.runtime)
        return self._last_roster

    def _adopt(self, roster: Roster, refusal: Refusal | None, name: str, report: Report | None = None) -> None:
        if refusal:
            raise explain(refusal, name, self._model, report)
        self._model = roster.model

    @contextmanager
    def _engine(self, model: Model) -> Iterator[Engine]:
        try:
            engine, served = self._idle_engines.pop()
        except IndexError:
            engine, served = make_engine(model, self.runtime), None
        if served is not model:
            _update(engine, model)
        engine.reset()
        yield engine
        if model is self._model:
            self._idle_engines.append((engine, model))


def _update(engine: Engine, model: Model) -> None:
    engine.set_speakers(model.speakers)
    engine.set_guest_rate(model.rule.guests_per_million)


def _result(decision: Decision, model: Model) -> Result:
    likeliest = model.names[decision.best] if decision.best >= 0 else None
    return Result(
        decision.status,
        likeliest if decision.status is Status.MATCH else None,
        round(decision.confidence / 2**15, 4),
        {name: score / OCTAVE for name, score in zip(model.names, decision.scores, strict=False)},
        word=decision.word,
        likeliest=likeliest,
        likeliest_probability=round(decision.best_probability / 2**15, 4),
    )


def _event(event: RawEvent, model: Model) -> Event:
    start, end = event.start / FRAMES_PER_SECOND, event.end / FRAMES_PER_SECOND
    return Event(**vars(_result(event.decision, model)), start=start, end=end, final=event.final)
