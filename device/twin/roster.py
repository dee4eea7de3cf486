"""A model's people, changed as locutor_roster.h does it."""

from copy import copy
from dataclasses import replace

import numpy as np

from locutor.device.answers import Advice, Status
from locutor.device.constants import (
    CLIPPED_ONE_IN,
    HOP,
    MAX_SPEAKERS,
    MOST_OTHER_PERCENT,
    SEGMENT_TICK,
    SPEECH_PER_NON_SPEECH,
    WANTED_TAKES,
)
from locutor.device.errors import EnrolmentError, Refusal
from locutor.device.model import Model
from locutor.device.names import find_name, trim_name
from locutor.device.roster import Report, Utterances, with_person
from locutor.device.rule import Probe
from locutor.device.speakers import History, Speaker
from locutor.device.twin.decision import decide
from locutor.device.twin.enroll import recall, write_speaker
from locutor.device.twin.locutor import TwinEngine
from locutor.device.twin.probes import is_non_speech, probe, speaker_inputs
from locutor.device.twin.same_voice import can_be_scored, joined, may_be
from locutor.device.twin.score import Scorer
from locutor.device.twin.session import Session
from locutor.device.twin.statistics import Statistics


def _history(undo_fingerprints: int, fingerprints: list[int], before: Speaker | None) -> History | None:
    if undo_fingerprints < 0 and not fingerprints:
        return None
    words = np.frombuffer(replace(before, name="").section if before else b"", np.uint32)
    return History(undo_fingerprints, np.array(fingerprints, np.uint32), words)


def _trimmed(name: str) -> str | None:
    try:
        return trim_name(name)
    except EnrolmentError:
        return None


class TwinRoster:
    def __init__(self, model: Model) -> None:
        self.model = model

    def enroll(self, name: str, utterances: Utterances, force: bool) -> tuple[Refusal | None, Report]:
        model = self.model
        if isinstance(found := self._place_for(name), Refusal):
            return found, Report()
        place, name, earlier = found
        fingerprints = self._fingerprints(earlier)
        voice, session = TwinEngine(replace(model, words=None)), Session(model, earlier, [*fingerprints], force)
        for utterance in utterances:
            for pcm in utterance:
                voice.feed(pcm)
                session.feed(pcm)
            voice.end_utterance()
            session.end_utterance()

        # Where nothing is left out, the voice has heard it whole, and gives the very bytes of locutor_enroll.
        if kept := session.finish():
            speech = joined(model, kept)
        else:
            speech = voice.statistics() if force or session.kept_frames else joined(model)
        report = Report(
            added_frames=speech.frames,
            wanted_frames=max(model.rule.wanted_enrolment - speech.frames - (earlier.frames if earlier else 0), 0),
            other_frames=session.other_frames,
            noise_frames=session.noise_frames,
            repeated_frames=session.repeated_frames,
        )
        if session.takes and report.wanted_frames:
            takes = max(WANTED_TAKES - session.takes, 0)
            report = report._replace(wanted_takes=takes, wanted_frames=takes * speech.frames // session.takes)
        if mistake := self._find_mistake(session, speech, earlier, force):
            return mistake, report
        if can_be_scored(speech):
            decision = decide(model.rule, Scorer(model, model.speakers), speech, model.rule.guests_per_million)
            if decision.status is Status.MATCH and decision.best != place:
                report = report._replace(similar_to=decision.best)
        if earlier and not force and not may_be(model, speech, earlier):
            return Refusal.OTHER_VOICE, report

        added = write_speaker(model, speech, "")
        speaker = self._added_to(earlier, speech) if earlier else replace(added, name=name)
        self.model = with_person(model, place, speaker, _history(len(fingerprints), session.fingerprints, earlier))
        return None, report._replace(place=place, advice=_advise(model, speaker, session, report), added=added)

    def put(self, speaker: Speaker, name: str, join: bool, force: bool) -> Refusal | None:
        model = self.model
        if not model.fits(speaker):
            return Refusal.OTHER_MODEL
        if isinstance(found := self._place_for(name), Refusal):
            return found
        place, name, earlier = found
        if earlier and not join and not force:
            return Refusal.NAME_TAKEN
        if earlier and join:
            speech = joined(model, speaker)
            if not force and not may_be(model, speech, earlier):
                return Refusal.OTHER_VOICE
            speaker = self._added_to(earlier, speech)
        fingerprints = self._fingerprints(earlier) if join else []
        history = _history(len(fingerprints), fingerprints, earlier)
        self.model = with_person(model, place, replace(speaker, name=name), history)
        return None

    def undo(self, name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        history = self.model.history_of(speaker := self.model.speakers[place])
        if not history or history.undo_fingerprints < 0:
            return Refusal.NOTHING_TO_UNDO
        before = replace(Speaker.read(history.before.tobytes()), name=speaker.name) if history.before.size else None
        fingerprints = history.fingerprints[: history.undo_fingerprints].tolist()
        self.model = with_person(self.model, place, before, _history(-1, fingerprints, None))
        return None

    def rename(self, name: str, new_name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        if not (trimmed := _trimmed(new_name)):
            return Refusal.BAD_NAME
        if find_name(self.model.names, trimmed) not in (None, place):
            return Refusal.NAME_TAKEN
        speaker = self.model.speakers[place]
        self.model = with_person(self.model, place, replace(speaker, name=trimmed), self.model.history_of(speaker))
        return None

    def remove(self, name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        self.model = with_person(self.model, place, None)
        return None

    def _place_for(self, name: str) -> tuple[int, str, Speaker | None] | Refusal:
        """The place that a name has or would get, how it is spelt there, and who has it."""
        model = self.model
        if not (trimmed := _trimmed(name)):
            return Refusal.BAD_NAME
        if (place := find_name(model.names, name)) is not None:
            return place, model.names[place], model.speakers[place]
        return (len(model.speakers), trimmed, None) if len(model.speakers) < MAX_SPEAKERS else Refusal.NO_ROOM

    def _fingerprints(self, speaker: Speaker | None) -> list[int]:
        history = speaker and self.model.history_of(speaker)
        return [*history.fingerprints.tolist()] if history else []

    def _added_to(self, earlier: Speaker, speech: Statistics) -> Speaker:
        recall(self.model, both := copy(speech), earlier)
        return write_speaker(self.model, both, earlier.name)

    def _find_mistake(
        self, session: Session, speech: Statistics, earlier: Speaker | None, force: bool
    ) -> Refusal | None:
        rule, frames = self.model.rule, speech.frames
        any_will_do = earlier or force or session.takes >= WANTED_TAKES
        too_little = frames < (rule.least_frames if any_will_do else rule.least_enrolment)
        if force:
            return Refusal.TOO_LITTLE_SPEECH if too_little else None
        if too_little and session.repeated_frames > session.noise_frames:
            return Refusal.REPEATED
        loud_frames = session.loud_ticks * SEGMENT_TICK // HOP
        # Steady noise seldom opens the gate, and some of a changing one always passes for a voice.
        only_steady = too_little and loud_frames > 2 * (rule.least_enrolment + frames)
        outweighed = frames < min(session.noise_frames, rule.wanted_enrolment)
        doubtful = too_little or outweighed or SPEECH_PER_NON_SPEECH * session.non_speech_frames > frames
        rest_of_noise = session.noise_frames and doubtful
        non_speech = frames >= rule.least_frames and is_non_speech(self.model, speech)
        if only_steady or rest_of_noise or non_speech:
            return Refusal.NOT_SPEECH
        if not earlier and 100 * session.other_frames > MOST_OTHER_PERCENT * (session.other_frames + frames):
            return Refusal.SEVERAL_VOICES
        return Refusal.TOO_LITTLE_SPEECH if too_little else None


def _advise(model: Model, speaker: Speaker, session: Session, report: Report) -> Advice:
    probes = probe(model.rule, speaker_inputs(model, speaker))
    causes = {
        Advice.WANTS_TAKES if report.wanted_takes else Advice.WANTS_SPEECH: report.wanted_frames,
        Advice.CLIPPED: session.samples_at_peak * CLIPPED_ONE_IN > report.added_frames * HOP,
        Advice.NOISY_ROOM: probes[Probe.NOISY] > 0,
        Advice.NARROW_BAND: probes[Probe.NARROW_BAND] > 0,
        Advice.SOUNDS_LIKE_ANOTHER: report.similar_to >= 0,
        Advice.LEFT_OUT_VOICE: report.other_frames,
        Advice.LEFT_OUT_NOISE: report.noise_frames,
        Advice.LEFT_OUT_REPEAT: report.repeated_frames,
    }
    return Advice(sum(flag.value for flag, cause in causes.items() if cause))
