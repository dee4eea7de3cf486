/* Follows a board's script, which gives the regions CODE, MODEL, STORE and RAM, and a STACK_SIZE. */
ENTRY(board_reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text* .rodata*) } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE
    .data : ALIGN(4) { board_data = .; *(.data*) board_data_end = .; } > RAM AT > CODE
    .bss : { board_bss = .; *(.bss* COMMON) board_bss_end = ALIGN(8); } > RAM
}

board_data_image = LOADADDR(.data);
board_stack_end = ORIGIN(RAM) + LENGTH(RAM);
board_stack = board_stack_end - STACK_SIZE;
end = board_bss_end; /* The heap, which only stdio uses. */
ASSERT(end + 2K <= board_stack, "too little RAM")

board_model = ORIGIN(MODEL);
board_model_end = ORIGIN(MODEL) + LENGTH(MODEL);
board_store = ORIGIN(STORE);
board_store_end = ORIGIN(STORE) + LENGTH(STORE);
