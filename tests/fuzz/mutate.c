/* Most changes to bytes end in jansson's parser, which is not under test. So two mutations in three keep the
 * JSON whole: they replace one value, by an extreme or by another value of the input, or repeat a line. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "fuzz.h"

/* libFuzzer's own mutator; the replay has none. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));

/* clang-format off */
static const char *const extremes[] = {
    "0", "1", "-1", "2", "3", "64", "65", "255", "256", "4096", "0.5", "1e-300", "1e308", "-1e308", "2147483646",
    "2147483647", "2147483648", "9007199254740993", "9223372036854775807", "-9223372036854775808",
    "99999999999999999999", "0.00000000000000000001", "null", "true", "false", "[]", "{}", "[[]]", "[{}]",
    "[null]", "\"\"", "\"\\u001b[2J\\n\"", "\"\\u202e\\u009b\"", "\"</script><!--]]>&\"", "\"%s%n{0}\"",
    "\"\\uffff\\ud83d\\ude00\"", "\"../\\\\xff/.\"", "\"/\"", "\"0123456789abcdef\"",
    "\"ééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé\"",
};
/* clang-format on */

typedef struct {
    size_t start, length;
} span;

static size_t draw(unsigned *seed, size_t bound)
{
    return (size_t)rand_r(seed) % bound;
}

/* The first key or value that begins after `from`, as far as brackets and quotes tell. */
static span value_after(const uint8_t *data, size_t size, size_t from)
{
    while (from < size && !strchr(":,[", data[from++]))
        continue;
    size_t end = from;
    bool quoted = false;
    for (int depth = 0; end < size; end++) {
        if (data[end] == '"' && data[end - 1] != '\\')
            quoted = !quoted;
        if (quoted)
            continue;
        if (depth == 0 && strchr(":,]}", data[end]))
            break;
        depth += (data[end] == '[' || data[end] == '{') - (data[end] == ']' || data[end] == '}');
    }
    return (span){from, end - from};
}

static span line_around(const uint8_t *data, size_t size, size_t at)
{
    const uint8_t *before = memrchr(data, '\n', at), *after = memchr(data + at, '\n', size - at);
    const size_t start = before ? (size_t)(before - data) + 1 : 0;
    return (span){start, (after ? (size_t)(after - data) + 1 : size) - start};
}

/* `text` may lie in `data`. Returns the new size. */
static size_t replace(uint8_t *data, size_t size, size_t capacity, span old, const void *text, size_t length)
{
    if (size - old.length + length > capacity)
        return size;
    void *copy = malloc(length + 1);
    REQUIRE(copy);
    memcpy(copy, text, length);
    memmove(data + old.start + length, data + old.start + old.length, size - old.start - old.length);
    memcpy(data + old.start, copy, length);
    free(copy);
    return size - old.length + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const size_t way = draw(&seed, 9);
    if (size == 0 || way < 3)
        return LLVMFuzzerMutate(data, size, capacity);
    if (way == 3) {
        const span line = line_around(data, size, draw(&seed, size));
        return replace(data, size, capacity, (span){line.start, 0}, data + line.start, line.length);
    }
    const span old = value_after(data, size, draw(&seed, size));
    if (way == 4) {
        const span other = value_after(data, size, draw(&seed, size));
        return replace(data, size, capacity, old, data + other.start, other.length);
    }
    const char *extreme = extremes[draw(&seed, CS_LENGTH(extremes))];
    return replace(data, size, capacity, old, extreme, strlen(extreme));
}
