"""Locutor for ESPHome: says who spoke the wake word. See example.yaml, in the folder above."""

from pathlib import Path
from typing import Any

import esphome.codegen as cg
import esphome.config_validation as cv
from esphome import automation
from esphome.components import esp32, microphone, text_sensor
from esphome.const import CONF_ID, CONF_MICROPHONE, CONF_NAME, CONF_SPEAKER, CONF_STATUS
from esphome.core import CORE
from esphome.helpers import copy_file_if_changed

AUTO_LOAD = ["text_sensor"]
DEPENDENCIES = ["microphone"]

EXPORT = Path(__file__).resolve().parents[2]
STORE_BYTES = 256 * 1024

namespace = cg.esphome_ns.namespace("locutor_component")  # The C has a type called `locutor`.
Locutor = namespace.class_("Locutor", cg.Component)
IdentifyAction, EnrollAction, ForgetAction = (
    namespace.class_(name, automation.Action) for name in ("IdentifyAction", "EnrollAction", "ForgetAction")
)

CONFIG_SCHEMA = cv.Schema(
    {
        cv.GenerateID(): cv.declare_id(Locutor),
        cv.Optional(CONF_MICROPHONE, default={}): microphone.microphone_source_schema(),
        cv.Required(CONF_SPEAKER): text_sensor.text_sensor_schema(icon="mdi:account-voice"),
        cv.Required(CONF_STATUS): text_sensor.text_sensor_schema(icon="mdi:account-edit"),
    }
).extend(cv.COMPONENT_SCHEMA)

FINAL_VALIDATE_SCHEMA = cv.Schema(
    {cv.Required(CONF_MICROPHONE): microphone.final_validate_microphone_source_schema("locutor", sample_rate=16000)},
    extra=cv.ALLOW_EXTRA,
)


async def to_code(config: dict[str, Any]) -> None:
    source = await microphone.microphone_source_to_code(config[CONF_MICROPHONE], passive=True)
    sensors = [await text_sensor.new_text_sensor(config[key]) for key in (CONF_SPEAKER, CONF_STATUS)]
    await cg.register_component(cg.new_Pvariable(config[CONF_ID], source, *sensors), config)
    if CORE.is_esp32:
        esp32.add_partition("locutor", "data", "undefined", STORE_BYTES)
    _copy_runtime(CORE.relative_src_path("locutor"))


def _copy_runtime(folder: Path) -> None:
    """Outside the component's own folder, all of whose headers ESPHome would include as C++."""
    names = {path.name for path in EXPORT.glob("*.[ch]")} - {"example.c"}
    for stale in (path for path in folder.glob("*") if path.name not in names):
        stale.unlink()
    for name in names:
        copy_file_if_changed(EXPORT / name, folder / name)


_PARENT = {cv.GenerateID(): cv.use_id(Locutor)}
_NAMED = cv.maybe_simple_value(_PARENT | {cv.Required(CONF_NAME): cv.templatable(cv.string_strict)}, key=CONF_NAME)


@automation.register_action("locutor.identify", IdentifyAction, automation.maybe_simple_id(_PARENT), synchronous=True)
@automation.register_action("locutor.enroll", EnrollAction, _NAMED, synchronous=True)
@automation.register_action("locutor.forget", ForgetAction, _NAMED, synchronous=True)
async def action_to_code(config: dict[str, Any], action_id: Any, template_arguments: Any, arguments: Any) -> Any:
    action = cg.new_Pvariable(action_id, template_arguments)
    await cg.register_parented(action, config[CONF_ID])
    if CONF_NAME in config:
        cg.add(action.set_name(await cg.templatable(config[CONF_NAME], arguments, cg.std_string)))
    return action
