import esphome.codegen as cg
import esphome.config_validation as cv
from esphome.components import audio, microphone
from esphome.const import CONF_ID

Recorded = cg.esphome_ns.namespace("recorded").class_("Recorded", microphone.Microphone)


def _limits(config):
    audio.set_stream_limits(32, 32, 2, 2, 16000, 16000)(config)
    return config


CONFIG_SCHEMA = cv.All(microphone.MICROPHONE_SCHEMA.extend({cv.GenerateID(): cv.declare_id(Recorded)}), _limits)


async def to_code(config):
    await microphone.register_microphone(cg.new_Pvariable(config[CONF_ID]), config)
