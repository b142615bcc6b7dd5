/* What the fuzz targets share. An input is a small archive: a line "== NAME" begins the file of that name. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry points. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Each target defines these two: the names that an input's files may have, up to NULL, and what is done with
 * them. They lie in `directory`, which is the working directory. */
extern const char *const input_names[];
void read_input(const char *directory);

_Noreturn void broken(const char *file, int line, const char *condition);

#define REQUIRE(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))

/* Fails unless `text` is UTF-8 that cannot steer a terminal. */
void require_plain_text(const char *text, size_t length);

#endif
