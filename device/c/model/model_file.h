/* A model file, checked and then read in place (see docs/format.md). */
#ifndef LCT_MODEL_FILE_H
#define LCT_MODEL_FILE_H

#include "model/model.h"

locutor_error lct_model_read(lct_model *model, const void *bytes, size_t size);

/* The CRC of all the sections, and that of those on which speakers depend. False if one is cut short. */
bool lct_checksums(lct_reader sections, uint32_t *crc, uint32_t *identity);

#endif
