// Binds locutor_home.h to a microphone, two text sensors and three actions.
#pragma once

#include <string>

#include "esphome/components/microphone/microphone_source.h"
#include "esphome/components/text_sensor/text_sensor.h"
#include "esphome/core/automation.h"
#include "esphome/core/component.h"
#include "esphome/core/helpers.h"

struct locutor_home;

namespace esphome::locutor_component {

class Locutor : public Component {
   public:
    Locutor(microphone::MicrophoneSource *source, text_sensor::TextSensor *speaker, text_sensor::TextSensor *status)
        : source_(source), speaker_(speaker), status_(status) {}

    void setup() override;
    void identify();
    void enroll(const std::string &name);
    void forget(const std::string &name);

   protected:
    void record_(const std::vector<uint8_t> &data);
    void report_(const char *name, const std::string &outcome);

    microphone::MicrophoneSource *source_;
    text_sensor::TextSensor *speaker_, *status_;
    locutor_home *home_{nullptr};
    std::string heard_;

    Mutex lock_;  // The microphone's own task fills the ring, unless it is held.
    int16_t *ring_{nullptr};
    size_t next_{0}, filled_{0};
    bool held_{false};
};

template <typename... Ts>
class IdentifyAction : public Action<Ts...>, public Parented<Locutor> {
    void play(const Ts &...) override { this->parent_->identify(); }
};

template <typename... Ts>
class EnrollAction : public Action<Ts...>, public Parented<Locutor> {
    TEMPLATABLE_VALUE(std::string, name)
    void play(const Ts &...x) override { this->parent_->enroll(this->name_.value(x...)); }
};

template <typename... Ts>
class ForgetAction : public Action<Ts...>, public Parented<Locutor> {
    TEMPLATABLE_VALUE(std::string, name)
    void play(const Ts &...x) override { this->parent_->forget(this->name_.value(x...)); }
};

}  // namespace esphome::locutor_component
