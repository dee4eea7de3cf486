"""The Python interface to a model: enrol people, and say who is speaking."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.device.answers import Enrolment, Event, Result, Status
from locutor.device.constants import FRAMES_PER_SECOND, OCTAVE, SAMPLE_RATE
from locutor.device.engine import Decision, Engine, Heard
from locutor.device.errors import EnrolmentError, LocutorError, ModelError
from locutor.device.model import Model
from locutor.device.roster import canonical_name, merge
from locutor.device.rule import MILLION
from locutor.device.runtimes import choose_runtime, make_engine
from locutor.device.samples import Audio, chunks
from locutor.device.speakers import Speaker

BUILT_IN_MODELS = ("robust", "tiny")


class Recognizer:
    """Audio is mono, at `rate`: an int16 array, a float array within -1 to 1, or an iterable of such chunks.

    Several threads may identify, verify and listen at once. Change speakers from one thread at a time.
    """

    def __init__(self, model: Model, runtime: str | None = None) -> None:
        self.runtime = choose_runtime(runtime)
        self._model = model
        self._idle_engines: list[tuple[Engine, Model]] = []  # Each with the model that it last served.
        self._path: Path | None = None
        self._saved: Model | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str], runtime: str | None = None) -> "Recognizer":
        recognizer = cls(Model.load(path), runtime)
        recognizer._path, recognizer._saved = Path(path).resolve(), recognizer._model
        return recognizer

    @classmethod
    def new(cls, base: str | os.PathLike[str] | Model = "robust", runtime: str | None = None) -> "Recognizer":
        """With nobody enrolled, on a built-in model (`robust` or `tiny`), a model file or a model."""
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
        if not 1 / MILLION <= rate <= 1:
            raise LocutorError(f"a guest rate lies between 0.000001 and 1, not at {rate:g}")
        self._model = replace(self._model, rule=replace(self._model.rule, guests_per_million=round(rate * MILLION)))

    def identify(self, audio: Audio, rate: int = SAMPLE_RATE) -> Result:
        model = self._model
        with self._engine(model) as engine:
            return _result(_hear(engine, chunks(audio, rate, self.runtime)), model)

    def verify(self, name: str, audio: Audio, rate: int = SAMPLE_RATE) -> Result:
        """A `match` only if `identify` would give this name."""
        name = self._enrolled(name).name
        result = self.identify(audio, rate)
        if result.speaker in (name, None):
            return result
        return replace(result, status=Status.UNKNOWN, speaker=None)

    def listen(self, audio: Audio, rate: int = SAMPLE_RATE) -> Iterator[Event]:
        """Finds utterances in a stream of any length, and answers for each as soon as it can."""
        model = self._model
        with self._engine(model) as engine:
            for chunk in chunks(audio, rate, self.runtime):
                if model is not self._model:
                    _update(engine, model := self._model)
                for heard in engine.listen(chunk):
                    yield _event(heard, model)
            if last := engine.stop_listening():
                yield _event(last, model)

    def enroll(self, name: str, *utterances: Audio, rate: int = SAMPLE_RATE) -> Enrolment:
        """Adds a speaker, or more speech to one who is enrolled. `save` keeps the change."""
        model, name = self._model, canonical_name(name)
        speakers = dict(zip(model.names, model.speakers, strict=True))
        with self._engine(model) as engine:
            decision = _hear(engine, *(chunks(each, rate, self.runtime) for each in utterances))
            speaker = engine.enroll(name, speakers.get(name))
        if speaker is None:
            least = model.rule.least_frames if name in speakers else model.rule.least_enrolment
            if decision.frames >= least:
                raise EnrolmentError(f"{name}: this sounds more like noise than speech: try somewhere quieter")
            heard, needed = decision.frames / FRAMES_PER_SECOND, least / FRAMES_PER_SECOND
            raise EnrolmentError(f"{name}: too little speech to enrol: heard {heard:g} s, and needs {needed:g} s")
        self._model = replace(model, speakers=tuple((speakers | {name: speaker}).values()))
        taken_for = _result(decision, model).speaker
        return _enrolment(speaker, model, None if taken_for == name else taken_for)

    def remove(self, name: str) -> None:
        leaving = self._enrolled(name)
        staying = tuple(speaker for speaker in self._model.speakers if speaker is not leaving)
        self._model = replace(self._model, speakers=staying)

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Writes the model, by default to where it came from. Speakers that others put in that file stay."""
        from locutor.device.saving import replace_file  # Its imports would slow every `identify` command.

        if (path := path or self._path) is None:
            raise LocutorError("this recogniser has no file yet: give `save` a path")
        target, model = Path(path).resolve(), self._model

        def merged() -> bytes:
            nonlocal model
            if target.exists() and target.stat().st_size:
                theirs = Model.from_bytes(target.read_bytes())
                model = merge(model, theirs, self._saved if target == self._path else None)
            return model.to_bytes()

        try:
            replace_file(target, merged)
        except (ModelError, OSError) as error:
            raise ModelError(f"{path}: not saved: {getattr(error, 'strerror', error)}") from None
        if model.words is not self._model.words:
            self._idle_engines.clear()
        self._path, self._saved, self._model = target, model, model

    def _enrolled(self, name: str) -> Speaker:
        model = self._model
        if name not in model.names and (name := canonical_name(name)) not in model.names:
            raise EnrolmentError(f"nobody called {name} is enrolled")
        return model.speakers[model.names.index(name)]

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


def _hear(engine: Engine, *utterances: Iterator[NDArray[np.int16]]) -> Decision:
    for utterance in utterances:
        for chunk in utterance:
            engine.feed(chunk)
        engine.end_utterance()
    return engine.identify()


def _result(decision: Decision, model: Model) -> Result:
    speaker = model.names[decision.best] if decision.status is Status.MATCH else None
    scores = {name: score / OCTAVE for name, score in zip(model.names, decision.scores, strict=False)}
    return Result(decision.status, speaker, round(decision.confidence / 2**15, 4), scores, word=decision.word)


def _event(heard: Heard, model: Model) -> Event:
    start, end = heard.start / FRAMES_PER_SECOND, heard.end / FRAMES_PER_SECOND
    return Event(**vars(_result(heard.decision, model)), start=start, end=end, final=heard.final)


def _enrolment(speaker: Speaker, model: Model, similar_to: str | None) -> Enrolment:
    wanted = max(model.rule.wanted_enrolment - speaker.frames, 0) / FRAMES_PER_SECOND
    advice = []
    if wanted:
        advice.append(f"About {max(wanted, 1):.0f} s more speech would help, best from another day.")
    if speaker.noisiness > 2**14:
        advice.append(
            "The room is noisy, so this voice will often be unknown."
            " Remove it and enrol it somewhere quiet, or enrol more people in this room."
        )
    if similar_to:
        advice.append(
            f"This voice sounds like {similar_to}, and the two may be confused."
            " If they are one person, remove one of the names, or neither may be given."
        )
    return Enrolment(speaker.seconds, wanted, similar_to, " ".join(advice))
