"""What the turns just before say of the next one: it gets a higher guest rate, or a lower."""

from locutor.device import constants as c
from locutor.device.engine import Decision
from locutor.device.rule import MILLION


class RecentTurns:
    """Times are frames since the reset."""

    def __init__(self) -> None:
        self.names: dict[int, int] = {}  # Until when, by speaker. The latest is last.
        # Turns in a row that were unknown and about as loud, and the last one's level and end.
        self._unknown_turns = self._unknown_peak = self._unknown_end = 0

    def remember_name(self, now: int, speaker: int) -> None:
        others = [(name, until) for name, until in self.names.items() if name != speaker]
        self.names = dict([*others, (speaker, now + c.FOLLOW_UP)][-c.RECENT_NAMES :])

    def remember_turn(self, now: int, peak: int, named: bool) -> None:
        earlier = self._unknown_turns if self._follows_unknown(now, peak) else 0
        self._unknown_turns = 0 if named else earlier + 1
        self._unknown_peak, self._unknown_end = peak, now

    def guest_rate(self, now: int, rate: int, evidence: Decision, peak: int) -> int:
        """Those who were just named are likely to speak again, so they share half as many guests again."""
        names = [name for name, until in self.names.items() if until > now]
        if evidence.best not in names:  # A television or music that goes on has many tries at a name.
            goes_on = self._unknown_turns >= c.UNKNOWN_TURNS and self._follows_unknown(now, peak)
            return max(rate // c.UNKNOWN_STRICTNESS, 1) if goes_on else rate
        sharers = 1 if evidence.best == names[-1] and evidence.frames < c.SHORT_FOLLOW_UP else len(names)
        return min(rate + rate * min(len(evidence.scores), 2 * c.RECENT_NAMES) // (2 * sharers), MILLION)

    def _follows_unknown(self, now: int, peak: int) -> bool:
        return now - self._unknown_end < c.FOLLOW_UP and abs(peak - self._unknown_peak) <= c.LEAST_RANGE
