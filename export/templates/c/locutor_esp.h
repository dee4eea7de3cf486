/* For ESP-IDF 5.1 or later: a data partition as the flash of the store. */
#ifndef LOCUTOR_ESP_H
#define LOCUTOR_ESP_H

#include "esp_partition.h"
#include "locutor_store.h"

static inline bool locutor_esp_read(void *partition, uint32_t offset, void *data, uint32_t size) {
    return esp_partition_read((const esp_partition_t *)partition, offset, data, size) == ESP_OK;
}

static inline bool locutor_esp_program(void *partition, uint32_t offset, const void *data, uint32_t size) {
    return esp_partition_write((const esp_partition_t *)partition, offset, data, size) == ESP_OK;
}

static inline bool locutor_esp_erase(void *partition, uint32_t offset, uint32_t size) {
    return esp_partition_erase_range((const esp_partition_t *)partition, offset, size) == ESP_OK;
}

static inline locutor_flash locutor_esp_flash(const esp_partition_t *store) {
    locutor_flash flash = {locutor_esp_read, locutor_esp_program, locutor_esp_erase, (void *)store, store->size / 2};
    return flash;
}

/* NULL if it cannot. The mapping stays right after a write, since the flash driver flushes the cache. */
static inline const esp_partition_t *locutor_esp_map(const char *label, const void **mapped) {
    const esp_partition_t *found = esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, label);
    esp_partition_mmap_handle_t handle;
    if (!found || esp_partition_mmap(found, 0, found->size, ESP_PARTITION_MMAP_DATA, mapped, &handle)) return NULL;
    return found;
}

#endif
