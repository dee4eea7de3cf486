/* The RP2040 as rp2040js emulates it, without a boot ROM. That ROM writes the flash, so there is no store here. */
#include "board.h"

const uint32_t board_megahertz = 125;

/* Plain semihosting has no exit code, so the emulator takes it from this breakpoint. */
void _exit(int code) {
    register int argument __asm__("r0") = code;
    for (;;) __asm__ volatile("bkpt 0" : : "r"(argument));
}
