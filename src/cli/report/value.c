#include "cli/report/value.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

static const double largest = 0x1p61;

void *cs_required(void *memory)
{
    if (!memory)
        exit(cs_command_fail("out of memory"));
    return memory;
}

static void *allocate(size_t bytes)
{
    return cs_required(malloc(bytes));
}

void cs_require_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}

char *cs_formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return cs_required(length < 0 ? NULL : text);
}

const char *cs_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool cs_text_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(cs_text_at(object, key), text) == 0;
}

bool cs_flag_at(const json_t *object, const char *key)
{
    const json_t *flag = json_object_get(object, key);
    return json_is_true(flag);
}

double cs_amount(const json_t *number)
{
    return fmin(fmax(json_number_value(number), 0), largest);
}

double cs_amount_at(const json_t *object, const char *key)
{
    return cs_amount(json_object_get(object, key));
}

json_int_t cs_count_at(const json_t *object, const char *key)
{
    return cs_min(cs_max(json_integer_value(json_object_get(object, key)), 0), (int64_t)largest);
}

json_int_t cs_to_count(double amount)
{
    return llround(fmin(fmax(amount, 0), largest));
}

void cs_set_count(json_t *object, const char *key, json_int_t count)
{
    json_object_set_new(object, key, json_integer(count));
}

void cs_add_count(json_t *object, const char *key, json_int_t more)
{
    cs_set_count(object, key, cs_count_at(object, key) + more);
}

void cs_add_amount(json_t *object, const char *key, double more)
{
    json_object_set_new(object, key, json_real(cs_amount_at(object, key) + more));
}

json_t *cs_entry_for(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, json_object());
    return json_object_get(object, key);
}

typedef struct {
    json_t *item;
    double weight;
    size_t index;
} weighed;

static int by_weight(const void *left, const void *right)
{
    const weighed *one = left, *other = right;
    if (one->weight != other->weight)
        return one->weight > other->weight ? -1 : 1;
    return one->index < other->index ? -1 : 1;
}

json_t *cs_heaviest_first(json_t *collection, double (*weigh)(const json_t *))
{
    weighed *all =
        cs_required(calloc(json_array_size(collection) + json_object_size(collection) + 1, sizeof *all));
    size_t count;
    const char *key;
    json_t *item;
    json_array_foreach (collection, count, item)
        all[count] = (weighed){item, weigh(item), count};
    json_object_foreach (collection, key, item) {
        all[count] = (weighed){item, weigh(item), count};
        count++;
    }
    qsort(all, count, sizeof *all, by_weight);
    json_t *sorted = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append(sorted, all[index].item);
    free(all);
    return sorted;
}

void cs_keep_first(json_t *array, size_t count)
{
    while (json_array_size(array) > count)
        json_array_remove(array, json_array_size(array) - 1);
}
