/* Start-up for any Cortex-M. Files and the console are the debugger's, through semihosting. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"

extern uint8_t board_data[], board_data_end[], board_data_image[], board_bss[], board_bss_end[];
extern uint8_t board_model[], board_model_end[];
void initialise_monitor_handles(void);

static volatile struct {
    uint32_t control, reload, current;
} *const systick = (void *)0xe000e010;

uint32_t board_instructions(void) {
    static uint32_t before;
    uint32_t now = systick->current, ticks = (before - now) & 0xffffff;
    before = now;
    return ticks * 125 / (board_megahertz * 16); /* 1000 ns over 128. */
}

void board_reset(void) {
    memcpy(board_data, board_data_image, (size_t)(board_data_end - board_data));
    memset(board_bss, 0, (size_t)(board_bss_end - board_bss));
    systick->reload = 0xffffff;
    systick->control = 5; /* On, from the processor's clock. */
    initialise_monitor_handles();
    int code = run(board_model, (size_t)(board_model_end - board_model));
    fflush(NULL);
    _Exit(code);
}

static void fault(void) {
    fputs("processor fault\n", stderr);
    _Exit(3);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {board_stack_end, {board_reset, fault, fault}};
