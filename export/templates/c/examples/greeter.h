/* What both boards' examples do: greet people by name, and obey "enrol NAME", "forget NAME" and "level". */
#ifndef GREETER_H
#define GREETER_H

#include "locutor_store.h"

/* `mapped` is where the store's two banks appear in memory. Says why, and returns false, if it cannot start. */
bool greeter_start(const void *model, size_t model_size, const locutor_flash *flash, uint32_t sector_size,
                   const uint8_t *mapped);

/* Takes 16 kHz samples as an I2S microphone sends them: in the top bits of each word. */
void greeter_feed(const int32_t *samples, size_t count);

void greeter_type(char key);

#endif
