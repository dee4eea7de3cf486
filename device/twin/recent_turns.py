"""What the turns just before say of the next one: it gets a higher guest rate, or a lower."""

from locutor.device import constants as c
from locutor.device.engine import Decision
from locutor.device.rule import MILLION
from locutor.device.twin.phrases import Span


class RecentTurns:
    """Times are frames since the reset."""

    def __init__(self) -> None:
        self.names: dict[int, int] = {}  # Until when, by speaker. The latest is last.
        self._unknown_turns = 0  # Those in a row that were unknown and about as loud.
        self._last_peak = self._named_peak = 0  # Of the last turn, and of the last whose name is remembered.
        self._last_answer = 0

    def is_scrap(self, turn: Span, frames: int) -> bool:
        """The end of a sentence, after a pause or a false change of speaker, cannot contradict its start."""
        return max(frames, turn.start - self._last_answer) < c.SCRAP and turn.peak - self._last_peak <= c.LEAST_RANGE

    def remember_name(self, now: int, peak: int, speaker: int) -> None:
        self._named_peak = peak
        others = [(name, until) for name, until in self.names.items() if name != speaker]
        self.names = dict([*others, (speaker, now + c.FOLLOW_UP)][-c.RECENT_NAMES :])

    def remember_turn(self, now: int, peak: int, named: bool) -> None:
        earlier = self._unknown_turns if self._follows_unknown(now, peak) else 0
        self._unknown_turns = 0 if named else earlier + 1
        self._last_peak, self._last_answer = peak, now

    def guest_rate(self, now: int, rate: int, evidence: Decision, span: Span) -> int:
        """Those who were just named are likely to speak again, so they share half as many guests again."""
        names = [name for name, until in self.names.items() if until > now]
        goes_on = self._unknown_turns >= c.UNKNOWN_TURNS and self._follows_unknown(now, span.peak)
        is_behind = names and self._named_peak - span.peak > c.LEAST_RANGE
        if goes_on or is_behind:  # A television or music has many tries at a name.
            return max(rate // c.UNKNOWN_STRICTNESS, 1)
        # A turn that began before the last was answered may hold some of that voice.
        if evidence.best not in names or span.start < self._last_answer:
            return rate
        sharers = 1 if evidence.best == names[-1] and evidence.frames < c.SHORT_FOLLOW_UP else len(names)
        return min(rate + rate * min(len(evidence.scores), 2 * c.RECENT_NAMES) // (2 * sharers), MILLION)

    def _follows_unknown(self, now: int, peak: int) -> bool:
        return now - self._last_answer < c.FOLLOW_UP and abs(peak - self._last_peak) <= c.LEAST_RANGE
