/* What the programs here need from a board. Its start-up code calls `run`. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The program. It gets the model's flash region, and returns an exit code. */
int run(const void *region, size_t region_size);

/* The rest is for Cortex-M boards only. These symbols come from the linker script. */
extern uint8_t board_store[], board_store_end[];
extern uint32_t board_stack[], board_stack_end[];

/* Flash, by offset into the store's region. */
enum { BOARD_SECTOR = 1024 };
bool board_program(void *context, uint32_t offset, const void *data, uint32_t size);
bool board_erase(void *context, uint32_t offset, uint32_t size);

/* The instructions since the last call, up to 5 million. Only QEMU's -icount shift=7 makes time count them. */
uint32_t board_instructions(void);
extern const uint32_t board_megahertz;

#endif
