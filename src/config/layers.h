/* A config and the files that it extends, each validated alone so that a message names the right file. */
#ifndef CS_CONFIG_LAYERS_H
#define CS_CONFIG_LAYERS_H

#include "base/number.h"
#include "config/value.h"

enum { CS_CONFIG_MAX_BYTES = CS_MIB, CS_CONFIG_MAX_FILES = 32 };

/* Lays `source`, a path or JSON text, over `merged`, after what it extends. Objects merge key by key, and any
 * other value replaces. False after a fault, whose message is in the reader. */
bool cs_layers_apply(cs_config_reader *reader, const char *source, json_t *merged);

#endif
