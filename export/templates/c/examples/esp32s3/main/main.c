/* The greeter on an ESP32-S3 under ESP-IDF 5.1 or later, with an I2S microphone whose L/R pin is grounded. */
#include <stdio.h>

#include "driver/gpio.h"
#include "driver/i2s_std.h"
#include "greeter.h"
#include "locutor_esp.h"
#include "locutor_model.h"

#define SCK_PIN GPIO_NUM_4
#define WS_PIN GPIO_NUM_5
#define SD_PIN GPIO_NUM_6

enum { CHUNK = 160 };

static const esp_partition_t *map(const char *label, const void **mapped) {
    const esp_partition_t *found = locutor_esp_map(label, mapped);
    ESP_ERROR_CHECK(found ? ESP_OK : ESP_ERR_NOT_FOUND);
    return found;
}

static i2s_chan_handle_t start_microphone(void) {
    i2s_chan_handle_t microphone;
    i2s_chan_config_t channel = I2S_CHANNEL_DEFAULT_CONFIG(I2S_NUM_AUTO, I2S_ROLE_MASTER);
    channel.dma_frame_num = CHUNK;
    channel.dma_desc_num = 24; /* A quarter of a second waits while the runtime decides. */
    i2s_std_config_t setup = {
        .clk_cfg = I2S_STD_CLK_DEFAULT_CONFIG(16000),
        .slot_cfg = I2S_STD_PHILIPS_SLOT_DEFAULT_CONFIG(I2S_DATA_BIT_WIDTH_32BIT, I2S_SLOT_MODE_MONO),
        .gpio_cfg = {.mclk = I2S_GPIO_UNUSED, .bclk = SCK_PIN, .ws = WS_PIN, .dout = I2S_GPIO_UNUSED, .din = SD_PIN},
    };
    setup.slot_cfg.slot_mask = I2S_STD_SLOT_LEFT;
    ESP_ERROR_CHECK(i2s_new_channel(&channel, NULL, &microphone));
    ESP_ERROR_CHECK(i2s_channel_init_std_mode(microphone, &setup));
    ESP_ERROR_CHECK(i2s_channel_enable(microphone));
    return microphone;
}

void app_main(void) {
    const void *model = locutor_model, *banks;
    size_t model_size = LOCUTOR_MODEL_SIZE;
#ifdef FLASHED_MODEL
    model_size = map("model", &model)->size;
#endif
    const esp_partition_t *store = map("store", &banks);
    const locutor_flash flash = locutor_esp_flash(store);
    if (!greeter_start(model, model_size, &flash, store->erase_size, banks)) return;

    i2s_chan_handle_t microphone = start_microphone();
    for (;;) {
        int32_t samples[CHUNK];
        size_t bytes = 0;
        ESP_ERROR_CHECK(i2s_channel_read(microphone, samples, sizeof samples, &bytes, 1000));
        greeter_feed(samples, bytes / sizeof *samples);
        for (int key; (key = getchar()) != EOF;) greeter_type((char)key); /* The console does not wait by default. */
        clearerr(stdin);
    }
}
