"""Joins the phrases of an endless stream into turns, each of one speaker, and answers for each turn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from locutor.device import constants as c
from locutor.device.answers import Status
from locutor.device.engine import Decision, Embedder, RawEvent
from locutor.device.model import Model
from locutor.device.rule import MILLION
from locutor.device.twin.bands import Levels
from locutor.device.twin.decision import decide
from locutor.device.twin.large import centred
from locutor.device.twin.phrases import PhraseFinder, Span
from locutor.device.twin.recent_turns import RecentTurns
from locutor.device.twin.rule import threshold
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics
from locutor.device.twin.words import WordDecoder


class Stages(NamedTuple):
    """The parts of a recogniser that a listener drives."""

    model: Model
    statistics: Statistics  # The current phrase's.
    words: WordDecoder | None
    push_levels: Callable[[Levels, bool], None]  # With true, the phrase ends.


@dataclass
class Turn:
    span: Span
    statistics: Statistics
    evidence: Decision  # What an early answer would say.
    word: tuple[str | None, int] | None = None  # With its margin, once known.


class Listener:
    scorer: Scorer
    guests_per_million: int
    embedder: Embedder | None = None

    def __init__(self, stages: Stages) -> None:
        self._stages, self._rule = stages, stages.model.rule
        self.reset()

    def reset(self) -> None:
        self._phrases = PhraseFinder(self._stages.model.front_end.features)
        self._turn: Turn | None = None
        self._next_try = self._pushed = self._taken = 0
        self._recent = RecentTurns()
        self._levels = Levels.empty()
        self._answered = False  # The next final event has had its early one.
        self._confirmed = False  # The phrase has a name by itself, and joins any turn that is held.

    def forget_names(self) -> None:
        self._recent.names.clear()
        if self._turn:
            self._turn.evidence = self._turn.evidence._replace(best=-1)

    def push(self, levels: Levels) -> Iterator[RawEvent]:
        self._levels, self._pushed, self._taken = levels, 0, 0
        for sound, (ended, loud) in zip(levels.sound.tolist(), self._phrases.steps(levels), strict=True):
            self._taken += sound
            if event := self._step(ended, loud):
                yield event
        self._catch_up()

    def stop(self) -> RawEvent | None:
        event = self._end_phrase(phrase, last=True) if (phrase := self._phrases.phrase) else None
        return event or (self._end_turn(self._turn) if self._turn else None)

    def _catch_up(self, last: bool = False) -> Statistics:
        """The other stages take frames only when they must, since NumPy costs as much by the call as by the frame."""
        if last or self._pushed < self._taken:
            self._stages.push_levels(self._levels.between(self._pushed, self._taken), last)
        self._pushed = self._taken
        return self._stages.statistics

    def _step(self, ended: Span | None, loud: bool) -> RawEvent | None:
        event = self._end_phrase(ended, last=False) if ended else None
        now, phrase, turn = self._phrases.now, self._phrases.phrase, self._turn
        if phrase and phrase.start == now - 1:
            self._next_try = now + c.EARLY_STEP
            if turn:
                self._take_word(turn)
        if event or self._confirmed:
            return event

        if turn:
            paused = now - turn.span.end >= c.PAUSE
            if not phrase:
                return self._end_turn(turn) if paused and not loud else None
            if self._phrases.is_behind(turn.span.peak, phrase.peak):
                if self._answered or turn.evidence.frames >= c.LONGEST_BREATH:
                    return self._end_turn(turn)
                self._drop_turn()
            elif paused and now - 1 - phrase.start > c.ATTACK and self._is_background(phrase):
                return self._end_turn(turn)
        return self._try_phrase(phrase) if phrase and now >= self._next_try else None

    def _try_phrase(self, phrase: Span) -> RawEvent | None:
        """Looks at a phrase that goes on, for a name or a change of speaker that need not wait for its end."""
        self._next_try, turn = self._phrases.now + c.EARLY_STEP, self._turn
        if self._is_background(phrase) or self._catch_up().frames < self._rule.least_frames:
            return None
        evidence = self._score_speech(self._stages.statistics, phrase)
        sure = self._is_sure(evidence, phrase)
        if turn and self._starts_new_turn(turn, phrase, evidence, 0 if sure else c.CHANGE_PENALTY):
            if sure:
                self._next_try = self._phrases.now + 1
            return self._end_turn(turn)
        self._confirmed = sure
        return self._answer_early(evidence, (turn.span if turn else phrase).start, phrase.end) if sure else None

    def _end_phrase(self, phrase: Span, last: bool) -> RawEvent | None:
        """With `last` there can be only one more event, so a phrase joins the turn or is left out."""
        speech, event = self._catch_up(last=True), None
        if self._confirmed or (speech.frames >= c.SHORTEST_PHRASE and not self._is_background(phrase)):
            evidence, turn, margin = self._score_speech(speech, phrase), self._turn, c.CHANGE_PENALTY if last else 0
            if turn and not self._confirmed and self._starts_new_turn(turn, phrase, evidence, margin):
                event = self._end_turn(turn)
            turn = self._hold(phrase, speech, evidence)
            if not event and not last and self._is_sure(turn.evidence, turn.span):
                event = self._answer_early(turn.evidence, turn.span.start, turn.span.end)
        elif self._turn:
            self._retake_word(self._turn)
        elif not self._phrases.phrase:  # What a louder sound has cut short may be the start of its word.
            self._forget_words()
        self._confirmed = False
        speech.reset()
        return event

    def _hold(self, phrase: Span, speech: Statistics, evidence: Decision) -> Turn:
        """The phrase becomes the turn, or more of it."""
        if turn := self._turn:
            speech.merge(turn.statistics)
            phrase = Span(turn.span.start, phrase.end, max(turn.span.peak, phrase.peak))
            evidence = self._score_speech(speech, phrase)
        self._turn = Turn(phrase, speech.copy(), evidence)
        return self._turn

    def _end_turn(self, turn: Turn) -> RawEvent:
        self._catch_up()
        if self._stages.words and not turn.word:
            self._stages.words.push(Levels.empty(), last=True)
        word, margin = self._take_word(turn)
        self._ask(turn.statistics, turn.span, final=True)
        decision = decide(self._rule, self.scorer, turn.statistics, self._guest_rate_for(turn.evidence, turn.span))
        named = decision.status is Status.MATCH
        # A name that needed the allowance does not renew it, or a guest could keep one.
        if self._passes(decision, self.guests_per_million):
            self._recent.remember_name(self._phrases.now, turn.span.peak, decision.best)
        if not named and self._recent.is_scrap(turn.span, decision.frames):
            decision = decision._replace(status=Status.TOO_SHORT, confidence=0)
        else:
            self._recent.remember_turn(self._phrases.now, turn.span.peak, named)
        self._drop_turn()
        self._forget_words()
        return RawEvent(decision._replace(word=word, word_margin=margin), turn.span.start, turn.span.end, final=True)

    def _drop_turn(self) -> None:
        self._turn, self._answered = None, False

    def _forget_words(self) -> None:
        if self._stages.words:
            self._catch_up()
            self._stages.words.forget()

    def _take_word(self, turn: Turn) -> tuple[str | None, int]:
        """The word decoder runs on, so a turn takes its word before other sound can reach it."""
        if self._stages.words and not turn.word:
            self._catch_up()
            turn.word = self._stages.words.decide()
        return turn.word or (None, -1)

    def _retake_word(self, turn: Turn) -> None:
        """A phrase that was too short or soft to join the turn may still have been the end of its word."""
        if self._stages.words and turn.word:
            word, margin = self._stages.words.decide()
            if word and margin > turn.word[1]:
                turn.word = word, margin

    def _answer_early(self, evidence: Decision, start: int, end: int) -> RawEvent | None:
        answered, self._answered = self._answered, True
        return None if answered else RawEvent(evidence, start, end, final=False)

    def _is_background(self, phrase: Span) -> bool:
        return self._turn is not None and self._phrases.is_behind(phrase.peak, self._turn.span.peak)

    def _starts_new_turn(self, turn: Turn, phrase: Span, evidence: Decision, margin: int) -> bool:
        if phrase.start - turn.span.start > c.LONGEST_TURN - c.LONGEST_PHRASE:
            return True
        softer = turn.evidence if phrase.peak > turn.span.peak else evidence
        if abs(phrase.peak - turn.span.peak) > c.LEAST_RANGE and softer.frames >= c.LONGEST_BREATH:
            return True
        if phrase.start - turn.span.end < c.PHRASE_PAUSE:
            margin += c.CHANGE_PENALTY
        return self._odds_of_change(turn.evidence, evidence) > c.CHANGE_ODDS + margin

    def _odds_of_change(self, one: Decision, other: Decision) -> int:
        """The log odds of two speakers against one, each by its best explanation. Zero is a guest."""
        if min(one.best, other.best) < 0 or min(one.frames, other.frames) < self._rule.least_frames:
            return 0
        even = threshold(self._rule, c.CHANGE_GUESTS, len(self.scorer.speakers))
        a, b = one.scores[one.best], other.scores[other.best]
        # A runner-up's score bounds that of the other side's best speaker.
        same = a + b if one.best == other.best else max(a + _runner_up(other), _runner_up(one) + b)
        return max(a - even, 0) + max(b - even, 0) - max(same - 2 * even, 0)

    def _score_speech(self, speech: Statistics, span: Span) -> Decision:
        self._ask(speech, span, final=False)
        return decide(self._rule, self.scorer, speech, MILLION)

    def _ask(self, speech: Statistics, span: Span, final: bool) -> None:
        if self.embedder:
            speech.large = centred(self._stages.model, self.embedder(span.start, span.end, final))

    def _is_sure(self, evidence: Decision, span: Span) -> bool:
        return self._passes(evidence, max(self._guest_rate_for(evidence, span) // c.EARLY_STRICTNESS, 1))

    def _passes(self, decision: Decision, guests_per_million: int) -> bool:
        if decision.status is not Status.MATCH:
            return False
        return decision.scores[decision.best] > threshold(self._rule, guests_per_million, len(decision.scores))

    def _guest_rate_for(self, evidence: Decision, span: Span) -> int:
        return self._recent.guest_rate(self._phrases.now, self.guests_per_million, evidence, span)


def _runner_up(decision: Decision) -> int:
    return max(score for speaker, score in enumerate(decision.scores) if speaker != decision.best)
