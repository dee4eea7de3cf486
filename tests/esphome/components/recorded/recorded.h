// A microphone that plays files of 32-bit stereo samples, from a thread of its own as the ESP32's does.
#pragma once

#include <cstdio>
#include <thread>

#include "esphome/components/microphone/microphone.h"

namespace esphome::recorded {

class Recorded : public microphone::Microphone {
   public:
    Recorded() { this->audio_stream_info_ = audio::AudioStreamInfo(32, 2, 16000); }
    void start() override { abort(); }  // Only the wake word's component may start or stop it.
    void stop() override { abort(); }

    void play(const std::string &path) {
        std::thread([&] {
            FILE *file = fopen(path.c_str(), "rb");
            for (std::vector<uint8_t> data(2048); size_t size = fread(data.data(), 1, data.size(), file);) {
                data.resize(size);
                this->data_callbacks_.call(data);
            }
            fclose(file);
        }).join();
    }
};

}  // namespace esphome::recorded
