/* A computer with an operating system, where a file stands for the flash region. */
#include <stdio.h>

#include "board.h"

int main(int argc, char **argv) {
    static uint32_t region[1 << 22];
    FILE *image = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!image) {
        fprintf(stderr, "usage: %s IMAGE\n", argv[0]);
        return 2;
    }
    size_t size = fread(region, 1, sizeof region, image);
    fclose(image);
    return run(region, size);
}
