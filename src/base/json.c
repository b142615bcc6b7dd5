#include "base/json.h"

#include <stdlib.h>

const char *cs_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t cs_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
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

json_t *cs_sort_heaviest_first(json_t *array, double (*weigh)(const json_t *))
{
    const size_t count = json_array_size(array);
    weighed *all = calloc(count + 1, sizeof *all);
    if (!all)
        return NULL;
    for (size_t index = 0; index < count; index++) {
        json_t *item = json_array_get(array, index);
        all[index] = (weighed){json_incref(item), weigh(item), index};
    }
    qsort(all, count, sizeof *all, by_weight);
    for (size_t index = 0; index < count; index++)
        json_array_set_new(array, index, all[index].item);
    free(all);
    return array;
}
