from dataclasses import replace

from toy_models import load_voices

from locutor.device import Model, Recognizer


def test_enrolling_does_not_check_everyone_else_again(monkeypatch):
    home, speech = Recognizer.new("tiny"), load_voices("train")["alice"][:2]
    fits, checked = Model.fits, []
    monkeypatch.setattr(Model, "fits", lambda model, speaker: checked.append(speaker) or fits(model, speaker))
    for number in range(40):
        home.enroll(f"person {number}", *speech, force=True)
    home.remove("person 7")
    home.rename("person 8", "eight")
    assert len(checked) <= 40

    afresh = replace(home.model)
    assert (home.speakers, home.model.histories) == (afresh.names, afresh.histories)
