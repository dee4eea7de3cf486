// Stands in for ESP-IDF's header. The partition is the file that has its label as a name.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

enum { ESP_OK, ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, ESP_PARTITION_MMAP_DATA };
using esp_partition_mmap_handle_t = uint32_t;

struct esp_partition_t {
    uint32_t size, erase_size;
    uint8_t *cells;
};

inline const esp_partition_t *esp_partition_find_first(int, int, const char *label) {
    int file = open(label, O_RDWR);
    if (file < 0) return nullptr;
    uint32_t size = lseek(file, 0, SEEK_END);
    return new esp_partition_t{size, 4096, (uint8_t *)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)};
}

inline int esp_partition_mmap(const esp_partition_t *flash, size_t at, size_t, int, const void **mapped, uint32_t *) {
    *mapped = flash->cells + at;
    return ESP_OK;
}

inline int esp_partition_read(const esp_partition_t *flash, size_t at, void *data, size_t size) {
    memcpy(data, flash->cells + at, size);
    return ESP_OK;
}

inline int esp_partition_write(const esp_partition_t *flash, size_t at, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) flash->cells[at + i] &= ((const uint8_t *)data)[i];
    return ESP_OK;
}

inline int esp_partition_erase_range(const esp_partition_t *flash, size_t at, size_t size) {
    memset(flash->cells + at, 0xff, size);
    return ESP_OK;
}
