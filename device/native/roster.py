"""locutor_roster.h for Python."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from locutor.device.answers import Advice
from locutor.device.constants import MAX_SPEAKERS, SAMPLE_RATE
from locutor.device.errors import Refusal
from locutor.device.model import Model
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.engine import check
from locutor.device.roster import Report, Utterances, in_pieces, with_person
from locutor.device.schema import split_sections
from locutor.device.speakers import History, Speaker

_REFUSALS = {getattr(lib, f"LOCUTOR_{refusal.name}"): refusal for refusal in Refusal}
_allocate = ffi.new_allocator(should_clear_after_alloc=False)


class NativeRoster:
    """`model` follows the C roster one person at a time, so that no change has to read the whole file back."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._open()

    def enroll(self, name: str, utterances: Utterances, force: bool) -> tuple[Refusal | None, Report]:
        if refusal := self._call(lib.locutor_roster_begin_enrolment, name.encode(), force * lib.LOCUTOR_FORCE):
            return refusal, Report()
        for utterance in in_pieces(self.model, utterances, "c"):
            for embedding, pcm in utterance:
                if embedding is not None:
                    values = ffi.from_buffer("float[]", embedding)
                    check(lib.locutor_roster_set_embedding(self.roster, values, len(values)))
                samples = ffi.from_buffer(pcm)
                check(lib.locutor_roster_feed(self.roster, [(samples, len(pcm), SAMPLE_RATE, lib.LOCUTOR_INT16)]))
            lib.locutor_roster_end_utterance(self.roster)
        made = ffi.new("locutor_enrolment *")
        refusal = _REFUSALS.get(lib.locutor_roster_enroll(self.roster, made))
        report = Report(*(getattr(made, field) for field in Report._fields))._replace(advice=Advice(made.advice))
        if not refusal:
            self._follow(made.place)
        return refusal, report

    def put(self, speaker: Speaker, name: str, join: bool, force: bool) -> Refusal | None:
        record, flags = speaker.section, join * lib.LOCUTOR_JOIN | force * lib.LOCUTOR_FORCE
        return self._change(name, lib.locutor_roster_put, record, len(record), name.encode(), flags)

    def undo(self, name: str) -> Refusal | None:
        return self._change(name, lib.locutor_roster_undo, name.encode())

    def rename(self, name: str, new_name: str) -> Refusal | None:
        return self._change(name, lib.locutor_roster_rename, name.encode(), new_name.encode())

    def remove(self, name: str) -> Refusal | None:
        return self._change(name, lib.locutor_roster_remove, name.encode())

    def merge(self, origin: Model | None, ours: Model) -> str | None:
        mine, was, name = NativeRoster(ours), origin and NativeRoster(origin), ffi.new("char **")
        room = len(ours.to_bytes())
        while True:
            self._open(room)
            error = lib.locutor_roster_merge(self.roster, was.roster if was else ffi.NULL, mine.roster, name)
            if error != lib.LOCUTOR_NO_ROOM or lib.locutor_roster_count(self.roster) == MAX_SPEAKERS:
                break
            room *= 2
        if error == lib.LOCUTOR_CONFLICT:
            return str(ffi.string(name[0]).decode(errors="replace"))
        check(error)
        file = bytearray(lib.locutor_roster_save(self.roster, ffi.NULL, 0))
        lib.locutor_roster_save(self.roster, ffi.from_buffer(file), len(file))
        self.model = Model.from_bytes(bytes(file))
        return None

    def _open(self, more_room: int = 0) -> None:
        """With room for a quarter more people, so that a long run of enrolments seldom copies the file."""
        base, file = replace(self.model, speakers=()).to_bytes(), self.model.to_bytes()
        size = lib.locutor_roster_size(base, len(base), 1) + len(file) * 5 // 4 + more_room
        self._memory, opened = _allocate("uint64_t[]", size // 8), ffi.new("locutor_roster **")
        check(lib.locutor_roster_open(opened, self._memory, ffi.sizeof(self._memory), file, len(file)))
        self.roster = opened[0]

    def _call(self, function: Callable[..., int], *arguments: Any) -> Refusal | None:
        if (error := function(self.roster, *arguments)) == lib.LOCUTOR_NO_ROOM:
            self._open()
            error = function(self.roster, *arguments)
        if error not in _REFUSALS:
            check(error)
        return _REFUSALS.get(error)

    def _change(self, name: str, function: Callable[..., int], *arguments: Any) -> Refusal | None:
        place = lib.locutor_roster_find(self.roster, name.encode())
        if not (refusal := self._call(function, *arguments)):
            self._follow(place if place >= 0 else len(self.model.speakers))
        return refusal

    def _follow(self, place: int) -> None:
        if lib.locutor_roster_count(self.roster) < len(self.model.speakers):
            self.model = with_person(self.model, place, None)
            return
        person = ffi.new("locutor_person *")
        lib.locutor_roster_person(self.roster, place, person)
        record, *rest = split_sections(ffi.buffer(person.record, lib.batch_person_size(self.roster, place))[:])
        self.model = with_person(self.model, place, Speaker.read(record), *map(History.read, rest))
