"""ESPHome's own `audio`, which it offers only on the ESP32. The test adds its Python and its audio.h and audio.cpp."""

import esphome.config_validation as cv

from .real import *  # noqa: F403

AUTO_LOAD, CONFIG_SCHEMA = [], cv.Schema({})


async def to_code(config):
    pass
