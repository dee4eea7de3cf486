/* The BBC micro:bit's nRF51822: a Cortex-M0 whose flash is written a word at a time, in pages of 1 KB. */
#include "board.h"

#define NVMC(offset) (*(volatile uint32_t *)(0x4001e000 + (offset)))
enum { READY = 0x400, CONFIG = 0x504, ERASE_PAGE = 0x508 };
enum { READING, WRITING, ERASING };

const uint32_t board_megahertz = 16;

static void write_word(uint32_t mode, volatile uint32_t *to, uint32_t word) {
    NVMC(CONFIG) = mode;
    *to = word;
    while (!NVMC(READY)) continue;
    NVMC(CONFIG) = READING;
}

bool board_program(void *context, uint32_t offset, const void *data, uint32_t size) {
    uint32_t *to = (void *)(board_store + offset);
    (void)context;
    for (const uint32_t *word = data; size; size -= 4) write_word(WRITING, to++, *word++);
    return true;
}

bool board_erase(void *context, uint32_t offset, uint32_t size) {
    (void)context;
    for (uint32_t page = offset; page < offset + size; page += BOARD_SECTOR) {
        write_word(ERASING, &NVMC(ERASE_PAGE), (uint32_t)(board_store + page));
    }
    return true;
}
