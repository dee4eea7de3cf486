"""Decides what comes back for a transcript, once the voice is known."""

from wyoming.asr import Transcript
from wyoming.event import Event

from locutor.device import LocutorError, Result
from locutor.proxy import transcripts
from locutor.proxy.home import Home
from locutor.proxy.learning import Learning
from locutor.proxy.settings import Settings
from locutor.proxy.utterance import Utterance

LOGGED_SCORES = 3


class Responder:
    """All connections share one. Its calls wait for the disk and the network, so the event loop makes none."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self.home, self._settings, self._learning = home, settings, Learning(home)

    def respond(self, event: Event, utterance: Utterance, result: Result) -> Event:
        transcript, settings = Transcript.from_event(event), self._settings
        text, note = transcript.text, ""
        if news := self._learn(text, utterance):
            text = transcripts.report(news)
            note = f"; {text}"
        else:
            if settings.correct_phrase:
                self._learning.remember(utterance.samples())
            if settings.drop_unknown and not result.speaker:
                text, note = "", "; dropped"
            elif transcripts.wants_speaker(text, settings.name_in):
                text = transcripts.with_speaker(text, result.speaker)
        settings.log(_describe(result, utterance.seconds) + note)
        heard = {
            "speaker": result.speaker,
            "speaker_status": result.status,
            "speaker_confidence": result.confidence,
            "likeliest": result.likeliest,
            "likeliest_probability": result.likeliest_probability,
        }
        if settings.sensor and text.strip():
            settings.sensor.set(result.speaker, heard)
        return Event(event.type, event.data | {"text": text, "context": (transcript.context or {}) | heard})

    def _learn(self, text: str, utterance: Utterance) -> str | None:
        """How it went, or None if the text does not ask for it."""
        settings, known = self._settings, self.home.recognizer().speakers
        try:
            if (name := transcripts.name_after(settings.undo_phrase, text, known, ends=True)) is not None:
                return self._learning.undo(name)
            if (name := transcripts.name_after(settings.correct_phrase, text, known, ends=True)) is not None:
                return self._learning.correct(name, utterance.began)
            if (name := transcripts.name_after(settings.enroll_phrase, text, known, ends=False)) is not None:
                return self._learning.enroll(name, utterance.samples())
        except (LocutorError, OSError) as error:
            return str(error)
        return None


def _describe(result: Result, seconds: float) -> str:
    best = sorted(result.scores, key=result.scores.__getitem__, reverse=True)[:LOGGED_SCORES]
    scores = "".join(f", {name} {result.scores[name]:+.1f}" for name in best)
    return f"{seconds:.1f} s: {result.status}, confidence {result.confidence:.2f}{scores}"
