/* The greeter on a Raspberry Pi Pico or Pico 2, with an I2S microphone whose L/R pin is grounded. */
#include <stdio.h>
#include <string.h>

#include "greeter.h"
#include "hardware/clocks.h"
#include "hardware/dma.h"
#include "hardware/flash.h"
#include "hardware/pio.h"
#include "hardware/sync.h"
#include "i2s.pio.h"
#include "locutor_model.h"
#include "pico/stdlib.h"

enum { SCK_PIN = 18, WS_PIN = SCK_PIN + 1, SD_PIN = 20 };

/* Offsets in the flash. Its last sectors are left to Bluetooth, and to the block that picotool adds on an RP2350. */
enum { BANK = 64 * 1024, STORE = PICO_FLASH_SIZE_BYTES - 4 * FLASH_SECTOR_SIZE - 2 * BANK, MODEL = 1024 * 1024 };
#define MAPPED(offset) ((const uint8_t *)XIP_BASE + (offset))

static bool read_flash(void *context, uint32_t offset, void *data, uint32_t size) {
    memcpy(data, MAPPED(STORE + offset), size);
    return true;
}

/* No code may run from the flash meanwhile. With both cores in use, go through flash_safe_execute. */
static bool program_flash(void *context, uint32_t offset, const void *data, uint32_t size) {
    uint32_t interrupts = save_and_disable_interrupts();
    flash_range_program(STORE + offset, data, size);
    restore_interrupts(interrupts);
    return true;
}

static bool erase_flash(void *context, uint32_t offset, uint32_t size) {
    uint32_t interrupts = save_and_disable_interrupts();
    flash_range_erase(STORE + offset, size);
    restore_interrupts(interrupts);
    return true;
}

/* DMA keeps a quarter of a second of audio in a ring, while the runtime decides. */
enum { RING_BITS = 14, RING = (1 << RING_BITS) / sizeof(uint32_t), TRANSFERS = 1 << 27, CHUNK = 160 };
static volatile uint32_t ring[RING] __attribute__((aligned(1 << RING_BITS)));
static uint channel;

static void start_microphone(void) {
    uint machine = pio_claim_unused_sm(pio0, true), start = pio_add_program(pio0, &i2s_program);
    pio_sm_config setup = i2s_program_get_default_config(start);
    sm_config_set_sideset_pins(&setup, SCK_PIN);
    sm_config_set_in_pins(&setup, SD_PIN);
    sm_config_set_in_shift(&setup, false, false, 32);
    sm_config_set_clkdiv(&setup, clock_get_hz(clk_sys) / (16000.0f * 128));
    pio_gpio_init(pio0, SCK_PIN);
    pio_gpio_init(pio0, WS_PIN);
    pio_gpio_init(pio0, SD_PIN);
    pio_sm_set_consecutive_pindirs(pio0, machine, SCK_PIN, 2, true);
    pio_sm_init(pio0, machine, start, &setup);

    channel = dma_claim_unused_channel(true);
    dma_channel_config copying = dma_channel_get_default_config(channel);
    channel_config_set_read_increment(&copying, false);
    channel_config_set_write_increment(&copying, true);
    channel_config_set_ring(&copying, true, RING_BITS);
    channel_config_set_dreq(&copying, pio_get_dreq(pio0, machine, false));
    dma_channel_configure(channel, &copying, ring, &pio0->rxf[machine], TRANSFERS, true);
    pio_sm_set_enabled(pio0, machine, true);
}

/* Goes by the count, since a wrapping address can read wrongly (erratum RP2040-E12). */
static void read_microphone(int32_t *samples) {
    static uint next;
    for (int i = 0; i < CHUNK; i++, next = (next + 1) % RING) {
        while ((TRANSFERS - dma_channel_hw_addr(channel)->transfer_count) % RING == next) {
            if (!dma_channel_is_busy(channel)) dma_channel_set_trans_count(channel, TRANSFERS, true);
        }
        samples[i] = (int32_t)(ring[next] << 1);
    }
}

int main(void) {
    static const locutor_flash flash = {read_flash, program_flash, erase_flash, NULL, BANK};
#ifdef FLASHED_MODEL
    const void *model = MAPPED(MODEL);
    size_t model_size = STORE - MODEL;
#else
    const void *model = locutor_model;
    size_t model_size = LOCUTOR_MODEL_SIZE;
#endif
    stdio_init_all();
    while (!greeter_start(model, model_size, &flash, FLASH_SECTOR_SIZE, MAPPED(STORE))) sleep_ms(5000);
    start_microphone();
    for (;;) {
        int32_t samples[CHUNK];
        read_microphone(samples);
        greeter_feed(samples, CHUNK);
        for (int key; (key = getchar_timeout_us(0)) >= 0;) greeter_type((char)key);
    }
}
