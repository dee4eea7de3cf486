/* Arm's MPS2 with a Cortex-M4. It has RAM where a chip has flash. */
#include <string.h>

#include "board.h"

const uint32_t board_megahertz = 25;

bool board_program(void *context, uint32_t offset, const void *data, uint32_t size) {
    (void)context;
    memcpy(board_store + offset, data, size);
    return true;
}

bool board_erase(void *context, uint32_t offset, uint32_t size) {
    (void)context;
    memset(board_store + offset, 0xff, size);
    return true;
}
