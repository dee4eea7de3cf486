# An ESP32-S3 with an I2S microphone, which tells Home Assistant who said the wake word. Add your own Wi-Fi.
substitutions:
  wake_word: okay_nabu

esphome:
  name: who-is-there
  on_boot:
    - micro_wake_word.start:

esp32:
  variant: esp32s3
  framework:
    type: esp-idf

logger:

wifi:
  ssid: !secret wifi_ssid
  password: !secret wifi_password

i2s_audio:
  i2s_bclk_pin: GPIO4
  i2s_lrclk_pin: GPIO5

microphone:
  platform: i2s_audio
  i2s_din_pin: GPIO6
  adc_type: external
  channel: left

external_components:
  - source: .  # This folder, from wherever your configuration is.

locutor:
  microphone:
    gain_factor: 4
  speaker:
    name: Speaker
  status:
    name: Enrolment

micro_wake_word:
  models:
    - model: ${wake_word}
  stop_after_detection: false
  on_wake_word_detected:
    - locutor.identify:

api:
  encryption:
    key: !secret api_key
  actions:
    - action: enroll
      variables:
        person: string
      then:
        - locutor.enroll: !lambda return person;
    - action: forget
      variables:
        person: string
      then:
        - locutor.forget: !lambda return person;
