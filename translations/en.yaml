configuration:
  base:
    name: Model
    description: phone, robust, tiny, or a model file in this add-on's folder. To change it, delete home.lct there.
  enroll_phrase:
    name: Phrase to enrol
    description: Say it with your name and a few sentences. Empty it once everyone is enrolled.
  correct_phrase:
    name: Phrase to claim the last request
    description: Say it with your name after you were missed.
  undo_phrase:
    name: Phrase to take back what was just learnt
  drop_unknown:
    name: Ignore unknown voices
    description: Such as a television's. It also ignores anyone whom it misses.
  name_in:
    name: Phrases that get the name in front
    description: As in "Alice says play my music". The sensor has the name in any case.
  guest_rate:
    name: Guest rate
    description: The share of guests that may get a name, such as 10%. A higher one misses fewer of you.
  upstream:
    name: Speech-to-text service
    description: As tcp://HOST:PORT. By default, the Whisper add-on, or else Speech-to-Phrase.
