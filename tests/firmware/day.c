/* Hears the PCM that follows the model, over and over for a day, and prints whom it takes it for each hour.
 */
#include <stdio.h>

#include "board.h"
#include "locutor.h"

int run(const void *region, size_t region_size) {
    static uint64_t memory[8192];
    const locutor_speaker *speakers[8];
    locutor *voice;
    if (locutor_open(&voice, memory, sizeof memory, region, region_size) != LOCUTOR_OK) return 1;
    locutor_set_speakers(voice, speakers, locutor_model_speakers(voice, speakers, 8));

    size_t model_size = ((const uint32_t *)region)[2], samples = (region_size - model_size) / 2;
    for (int hour = 0; hour < 24; hour++) {
        for (size_t heard = 0; heard < 3600 * 16000; heard += samples) {
            locutor_feed(voice, (const int16_t *)region + model_size / 2, samples);
        }
        locutor_result result;
        locutor_identify(voice, &result, NULL);
        puts(result.name ? result.name : locutor_status_text(result.status));
    }
    static uint32_t record[4096];
    return locutor_enroll(voice, record, sizeof record, "someone", speakers[0]) != LOCUTOR_OK;
}
