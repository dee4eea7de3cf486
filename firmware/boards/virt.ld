/* QEMU's RISC-V board, for picolibc's own script. It is all RAM. */
__flash = 0x80000000;
__flash_size = 2M;
__ram = 0x80200000;
__ram_size = 32M;
__stack_size = 16K;
INCLUDE picolibc.ld
