/* Swift takes a C array for a tuple, and imports none as long as the model. */
#ifndef LOCUTOR_SWIFT_H
#define LOCUTOR_SWIFT_H

#include "../locutor_model.h"

static inline const void *locutor_model_bytes(void) { return locutor_model; }

#endif
