"""A model's people, changed as locutor_roster.h does it."""

from dataclasses import replace

from locutor.device.answers import Advice, Status
from locutor.device.constants import (
    CLIPPED_ONE_IN,
    HOP,
    MAX_SPEAKERS,
    MOST_OTHER_PERCENT,
    SAME_VOICE_GUESTS,
    SEGMENT_TICK,
    SHORTEST_PHRASE,
    SPEECH_PER_NON_SPEECH,
    WANTED_TAKES,
)
from locutor.device.errors import EnrolmentError, Refusal
from locutor.device.model import Model
from locutor.device.names import find_name, trim_name
from locutor.device.roster import Report, Utterances, in_pieces, with_person
from locutor.device.rule import Probe
from locutor.device.speakers import Speaker
from locutor.device.twin.decision import decide
from locutor.device.twin.enroll import is_phrase, write_speaker
from locutor.device.twin.history import Change, Person, Version, as_id, first_id, id_of, read_person, same_record
from locutor.device.twin.locutor import TwinEngine
from locutor.device.twin.probes import is_non_speech, probe_speaker
from locutor.device.twin.roster_merge import ConflictError, Merge
from locutor.device.twin.same_voice import belongs, can_be_scored, find_voice, joined, with_record, with_speech
from locutor.device.twin.score import Scorer
from locutor.device.twin.session import Session
from locutor.device.twin.statistics import Statistics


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
        place, person = found
        earlier, earlier_takes = (person.present.record, person.present.takes) if person.versions else (None, 0)
        voice, session = TwinEngine(replace(model, words=None)), Session(model, earlier, [*person.fingerprints], force)
        for utterance in in_pieces(model, utterances, "numpy"):
            for embedding, pcm in utterance:
                if embedding is not None:
                    voice.set_embedding(embedding)
                    session.set_embedding(embedding)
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
        # Speech that has nothing to repeat is one more take, if the person has only takes and it is about as long.
        takes = session.takes or int(
            bool(earlier and earlier_takes and speech.frames <= 2 * earlier.frames // earlier_takes)
        )
        if takes and report.wanted_frames:
            wanted = max(WANTED_TAKES - earlier_takes - takes, 0)
            report = report._replace(wanted_takes=wanted, wanted_frames=wanted * speech.frames // takes)
        if mistake := self._find_mistake(session, speech, earlier, force):
            return mistake, report
        if can_be_scored(speech):
            guests = max(model.rule.guests_per_million, SAME_VOICE_GUESTS)
            decision = decide(model.rule, Scorer(model, model.speakers), speech, guests)
            if decision.status is Status.MATCH and decision.best != place:
                report = report._replace(similar_to=decision.best)

        added = write_speaker(model, speech, "", is_phrase(model, speech, None, takes > 0))
        person = replace(person, fingerprints=session.fingerprints)
        version = Version(0, Change.FORCED if force else Change.CHECKED, takes, len(person.fingerprints), added, added)
        if not earlier:
            self._start_voice(place, person, version)
        elif force or belongs(model, person, added, takes > 0):
            self._set(place, with_speech(model, person, speech, version))
        else:  # The score allows for non-speech, so that detector only gives the reason.
            return Refusal.NOT_SPEECH if is_non_speech(model, speech) else Refusal.OTHER_VOICE, report
        advice = _advise(model, self.model.speakers[place], session, report)
        return None, report._replace(place=place, advice=advice)

    def put(self, speaker: Speaker, name: str, join: bool, force: bool) -> Refusal | None:
        model = self.model
        if not model.fits(speaker):
            return Refusal.OTHER_MODEL
        if isinstance(found := self._place_for(name), Refusal):
            return found
        place, person = found
        if person.versions and join:
            change = Change.FORCED if force else Change.CHECKED
            if not (
                grown := with_record(model, person, replace(person.present, change=change, takes=0, added=speaker))
            ):
                return Refusal.OTHER_VOICE
            self._set(place, grown)
        elif person.versions and same_record(speaker, person.present.record):
            if person.present.change != Change.PUT_AGAIN:  # This changes nothing, and nor must the undo that follows.
                self._set(place, person.with_version(replace(person.present, change=Change.PUT_AGAIN, added=None)))
        elif not force and (person.versions or find_voice(model, speaker)):
            return Refusal.NAME_TAKEN if person.versions else Refusal.VOICE_TAKEN
        else:
            versions = tuple(replace(each, fingerprint_count=0) for each in person.versions)
            self._start_voice(place, replace(person, versions=versions), Version(0, Change.PUT, 0, 0, speaker))
        return None

    def undo(self, name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        person = read_person(self.model, self.model.speakers[place])
        if len(person.versions) == 1:
            return self.remove(name) if person.present.change == Change.FIRST else Refusal.NOTHING_TO_UNDO
        self._set(place, replace(person, versions=person.versions[:-1]))
        return None

    def rename(self, name: str, new_name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        if not (trimmed := _trimmed(new_name)):
            return Refusal.BAD_NAME
        if find_name(self.model.names, trimmed) not in (None, place):
            return Refusal.NAME_TAKEN
        self._set(place, replace(read_person(self.model, self.model.speakers[place]).kept(), name=trimmed))
        return None

    def merge(self, origin: Model | None, ours: Model) -> str | None:
        try:
            self.model = Merge(self.model, origin, ours).result()
        except ConflictError as conflict:
            return str(conflict)
        return None

    def remove(self, name: str) -> Refusal | None:
        if (place := find_name(self.model.names, name)) is None:
            return Refusal.NO_SUCH_NAME
        self.model = with_person(self.model, place, None)
        return None

    def _place_for(self, name: str) -> tuple[int, Person] | Refusal:
        """The place that a name has or would get, and who has it: for a new name, a person without versions."""
        model = self.model
        if not (trimmed := _trimmed(name)):
            return Refusal.BAD_NAME
        if (place := find_name(model.names, name)) is not None:
            return place, read_person(model, model.speakers[place])
        return (len(model.speakers), Person(trimmed, [])) if len(model.speakers) < MAX_SPEAKERS else Refusal.NO_ROOM

    def _set(self, place: int, person: Person) -> None:
        self.model = with_person(self.model, place, *person.sections())

    def _start_voice(self, place: int, person: Person, version: Version) -> None:
        """As someone whom the roster has not known. No two people share an id."""
        key, taken = first_id(version.record, person.name), {id_of(self.model, each) for each in self.model.speakers}
        while key in taken:
            key = as_id(key + 1)
        change = Change.PUT if person.versions else Change.FIRST
        self._set(place, person.with_version(replace(version, id=key, change=change)))

    def _find_mistake(
        self, session: Session, speech: Statistics, earlier: Speaker | None, force: bool
    ) -> Refusal | None:
        rule, frames = self.model.rule, speech.frames
        least = rule.least_frames if force or session.takes >= WANTED_TAKES else rule.least_enrolment
        too_little = frames < (min(rule.least_frames, SHORTEST_PHRASE) if earlier else least)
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
        non_speech = not earlier and frames >= rule.least_frames and is_non_speech(self.model, speech)
        if only_steady or rest_of_noise or non_speech:
            return Refusal.NOT_SPEECH
        if not earlier and 100 * session.other_frames > MOST_OTHER_PERCENT * (session.other_frames + frames):
            return Refusal.SEVERAL_VOICES
        return Refusal.TOO_LITTLE_SPEECH if too_little else None


def _advise(model: Model, speaker: Speaker, session: Session, report: Report) -> Advice:
    probes = probe_speaker(model, speaker)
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
