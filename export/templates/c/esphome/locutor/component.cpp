#include "component.h"

#include <algorithm>
#include <utility>

#include "esphome/core/log.h"
#include "locutor/locutor_esp.h"
#include "locutor/locutor_home.h"
#include "locutor/locutor_model.h"

namespace esphome::locutor_component {

static const char *const TAG = "locutor";
static constexpr size_t RING_SAMPLES = 24000;  // A wake word, and the time that it takes to detect it.
static constexpr uint32_t ENROLMENT_MS = 120000;

static Locutor *instance;  // The callbacks' context is the flash partition.

static void *allocate(size_t size) {
    uint8_t *memory = RAMAllocator<uint8_t>().allocate(size + 4);
    return memory ? memory + reinterpret_cast<uintptr_t>(memory) % 8 : nullptr;  // The heap aligns to 4.
}

void Locutor::setup() {
    auto fail = [this](const char *cause) {
        this->status_->publish_state(cause);
        ESP_LOGE(TAG, "%s", cause);
        this->mark_failed();
    };
    const void *banks;
    const esp_partition_t *store = locutor_esp_map("locutor", &banks);
    if (!store) return fail("there is no flash partition called locutor: install once over USB");

    ::locutor *voice = nullptr;
    void *memory = allocate(LOCUTOR_MEMORY_SIZE);
    if (memory) locutor_open(&voice, memory, LOCUTOR_MEMORY_SIZE, locutor_model, LOCUTOR_MODEL_SIZE);
    this->ring_ = RAMAllocator<int16_t>().allocate(RING_SAMPLES);
    if (!voice || !this->ring_ || !(memory = allocate(locutor_home_size(voice)))) return fail("too little RAM");

    instance = this;
    const locutor_board board = {
        locutor_esp_flash(store),
        store->erase_size,
        static_cast<const uint8_t *>(banks),
        [](void *, const locutor_result *result) { instance->heard_ = result->name ? result->name : "unknown"; },
        [](void *, const char *name, int32_t takes) {
            instance->report_(name, std::to_string(takes) + " of " + std::to_string(LOCUTOR_HOME_TAKES) + " takes");
        },
        [](void *, const char *name, const char *outcome) { instance->report_(name, outcome); },
        [](void *, const char *name) { instance->report_(name, "must enrol again"); },
    };
    if (!(this->home_ = locutor_home_open(memory, voice, &board))) return fail("the store cannot be opened");
    this->source_->add_data_callback([this](const std::vector<uint8_t> &data) { this->record_(data); });
}

// Later, since what the sensor triggers may call the home, which a callback must not.
void Locutor::report_(const char *name, const std::string &outcome) {
    this->defer([this, text = name + (": " + outcome)] { this->status_->publish_state(text); });
}

void Locutor::record_(const std::vector<uint8_t> &data) {
    LockGuard guard(this->lock_);
    if (this->held_) return;
    for (size_t at = 0; at + 1 < data.size(); at += 2, this->next_ = (this->next_ + 1) % RING_SAMPLES) {
        this->ring_[this->next_] = static_cast<int16_t>(encode_uint16(data[at + 1], data[at]));
    }
    this->filled_ = std::min(this->filled_ + data.size() / 2, RING_SAMPLES);
}

void Locutor::identify() {
    if (!this->home_) return;
    this->lock_.lock();
    this->held_ = true;
    this->lock_.unlock();

    this->heard_ = "unknown";
    std::rotate(this->ring_, this->ring_ + this->next_, this->ring_ + RING_SAMPLES);
    locutor_home_take(this->home_, this->ring_ + RING_SAMPLES - this->filled_, this->filled_);

    this->lock_.lock();
    this->held_ = false, this->next_ = this->filled_ = 0;
    this->lock_.unlock();
    this->speaker_->publish_state(this->heard_);
}

void Locutor::enroll(const std::string &name) {
    if (!this->home_) return;
    locutor_home_enroll(this->home_, name.c_str());
    this->set_timeout("enrolment", ENROLMENT_MS, [this] { locutor_home_finish(this->home_); });
}

void Locutor::forget(const std::string &name) {
    if (this->home_) locutor_home_forget(this->home_, name.c_str());
}

}  // namespace esphome::locutor_component
