"""A roster's flags and refusals, as sentences for people."""

from locutor.device.answers import Advice, Enrolment
from locutor.device.constants import FRAMES_PER_SECOND, MAX_SPEAKERS, SHORTEST_PHRASE, UNDO_STEPS, WANTED_TAKES
from locutor.device.errors import EnrolmentError, Refusal
from locutor.device.model import Model
from locutor.device.roster import Report

_ADVICE = {
    Advice.LEFT_OUT_VOICE: "Left out {other:.1f} s that sound like someone else.",
    Advice.LEFT_OUT_NOISE: "Left out {noise:.1f} s of noise or music.",
    Advice.LEFT_OUT_REPEAT: "Left out {repeated:.1f} s that it had heard before.",
    Advice.WANTS_SPEECH: "About {wanted:.0f} s more speech would help, best from another day.",
    Advice.WANTS_TAKES: f"A phrase needs {WANTED_TAKES} takes: enrol {{takes}} more.",
    Advice.CLIPPED: "The audio is clipped, so this voice will often be unknown:"
    " the gain is too high. Turn it down, undo this and enrol again.",
    Advice.NOISY_ROOM: "The room is noisy, so this voice will often be unknown."
    " Remove it and enrol it somewhere quiet.",
    Advice.NARROW_BAND: "The audio lacks high frequencies. If it sounds slow and deep, its sample rate is wrong and"
    " guests will be named: undo this and put the rate right. If it is from a telephone, this voice will more often be"
    " unknown: record at 16 kHz or more if you can.",
    Advice.SOUNDS_LIKE_ANOTHER: "This voice sounds like {similar}, and the two may be confused."
    " If they are one person, remove one of the names, or neither may be given.",
}

_REFUSALS = {
    Refusal.TOO_LITTLE_SPEECH: "{name}: too little speech to enrol: heard {added:g} s, and needs {least:g} s{takes}",
    Refusal.NOT_SPEECH: "{name}: this sounds more like noise or music than speech",
    Refusal.OTHER_VOICE: "{name}: this does not sound like {name}{but}",
    Refusal.SEVERAL_VOICES: "{name}: more than one person seems to speak, for {added:.0f} s and {other:.0f} s:"
    " give a recording of {name} alone",
    Refusal.REPEATED: "{name}: {repeated:.1f} s of this is audio that it has heard before: give a new recording",
    Refusal.NOTHING_TO_UNDO: f"{{name}}: there is no enrolment to undo: it goes back {UNDO_STEPS} steps,"
    " and never removes someone who was renamed",
    Refusal.NO_SUCH_NAME: "nobody called {name} is enrolled",
    Refusal.NAME_TAKEN: "someone called {name} is enrolled already",
    Refusal.VOICE_TAKEN: "{name}: this voice is enrolled already, as {similar}",
    Refusal.BAD_NAME: "{name!r} cannot be a name",
    Refusal.OTHER_MODEL: "{name}: enrolled on another base than this model's, and must enrol again",
    Refusal.NO_ROOM: f"{{name}}: a model holds at most {MAX_SPEAKERS:,} speakers",
}


def _seconds(report: Report) -> dict[str, float]:
    frames = {field.removesuffix("_frames"): count for field, count in report._asdict().items() if "_frames" in field}
    return {field: count / FRAMES_PER_SECOND for field, count in frames.items()}


def _similar(report: Report, model: Model) -> str | None:
    return model.names[report.similar_to] if report.similar_to >= 0 else None


def describe(report: Report, model: Model) -> Enrolment:
    speaker, seconds, similar = model.speakers[report.place], _seconds(report), _similar(report, model)
    fields = seconds | {"wanted": max(seconds["wanted"], 1), "similar": similar, "takes": report.wanted_takes}
    advice = " ".join(sentence.format(**fields) for flag, sentence in _ADVICE.items() if flag in report.advice)
    left_out = (report.other_frames + report.noise_frames + report.repeated_frames) / FRAMES_PER_SECOND
    return Enrolment(
        speaker.seconds, seconds["wanted"], similar, advice, speaker.name, report.advice, left_out, report.wanted_takes
    )


def explain(refusal: Refusal, name: str, model: Model, report: Report | None = None) -> EnrolmentError:
    report = report or Report()
    least = min(model.rule.least_frames, SHORTEST_PHRASE) if name in model.names else model.rule.least_enrolment
    but = f", but like {similar}" if (similar := _similar(report, model)) else ""
    takes = f" or {WANTED_TAKES} takes of the phrase" if report.wanted_takes else ""
    fields = {
        "name": name,
        "least": least / FRAMES_PER_SECOND,
        "similar": similar,
        "but": but,
        "takes": takes,
        **_seconds(report),
    }
    return EnrolmentError(_REFUSALS[refusal].format(**fields), refusal)
