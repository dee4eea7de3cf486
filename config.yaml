name: Locutor
version: 0.1.0
slug: locutor
description: Tells your voice assistant who is speaking
arch: [amd64, aarch64]
discovery: [wyoming]
hassio_api: true  # To find the speech-to-text add-on.
homeassistant_api: true  # To set the sensor.
map: ["app_config:rw"]
# Each is the option of `locutor serve` with that name.
options:
  base: phone
  enroll_phrase: learn my voice as
  correct_phrase: that was me
  undo_phrase: forget that voice
  drop_unknown: false
  name_in: []
schema:
  base: str
  enroll_phrase: str
  correct_phrase: str
  undo_phrase: str
  drop_unknown: bool
  name_in: [str]
  guest_rate: str?
  upstream: str?
