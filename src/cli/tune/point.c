#include "cli/tune/point.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

/* Each size is four times the last, and stands for those within a factor of two. */
enum { SMALLEST = 8, LARGEST = 8 * CS_MIB, SMALLEST_FILE = 128 * CS_KIB, LARGEST_FILE = 32 * CS_MIB };

static int compare_series(const cs_point *one, const cs_point *other)
{
    const int differences[] = {(int)one->call - (int)other->call, one->ranks - other->ranks,
                               one->nodes - other->nodes, one->in_place - other->in_place};
    for (size_t i = 0; i < CS_LENGTH(differences); i++)
        if (differences[i])
            return differences[i];
    return 0;
}

bool cs_points_are_akin(const cs_point *one, const cs_point *other)
{
    return compare_series(one, other) == 0;
}

cs_point_name cs_point_series(const cs_point *point)
{
    cs_point_name name;
    snprintf(name.text, sizeof name.text, "%s%s, %d rank%s on %d node%s", cs_tunable_name(point->call),
             point->in_place ? " in place" : "", point->ranks, cs_plural(point->ranks), point->nodes,
             cs_plural(point->nodes));
    return name;
}

cs_point_name cs_point_size(const cs_point *point)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double number = (double)point->block_bytes;
    size_t power = 0;
    for (; number >= CS_KIB && power + 1 < CS_LENGTH(units); power++)
        number /= CS_KIB;
    cs_point_name name;
    snprintf(name.text, sizeof name.text, "%.4g %s", number, units[power]);
    return name;
}

static void add_size(cs_point_list *list, cs_point point)
{
    const int64_t size = point.block_bytes;
    const int64_t smallest = cs_point_is_file(&point) ? SMALLEST_FILE : SMALLEST;
    const int64_t largest = cs_point_is_file(&point) ? LARGEST_FILE : LARGEST;
    if (size < smallest || size > largest)
        return;
    point.covers = (cs_range){size == SMALLEST ? 0 : size / 2 + 1, size == largest ? INT64_MAX : 2 * size};
    point.pattern = (cs_data_spread){.filled = 1, .evenness = 2.0 / 3};
    list->points[list->count++] = point;
    point.in_place = true;
    if (cs_point_tells_in_place(&point))
        list->points[list->count++] = point;
}

void cs_point_list_lay_out(cs_point_list *list, unsigned calls, int ranks, int nodes)
{
    if (calls >> CS_TUNE_BARRIER & 1)
        list->points[list->count++] =
            (cs_point){.call = CS_TUNE_BARRIER, .ranks = ranks, .nodes = nodes, .covers = {0, INT64_MAX}};
    for (int64_t size = SMALLEST; size <= LARGEST_FILE; size *= 4)
        for (cs_tunable call = 0; call < CS_TUNABLE_COUNT; call++)
            if ((calls >> call & 1) && call != CS_TUNE_BARRIER)
                add_size(list, (cs_point){.call = call, .ranks = ranks, .nodes = nodes, .block_bytes = size});
}

static int compare_points(const void *left, const void *right)
{
    const cs_point *one = left, *other = right;
    const int order = compare_series(one, other);
    return order ? order : (one->block_bytes > other->block_bytes) - (one->block_bytes < other->block_bytes);
}

void cs_point_list_sort(cs_point_list *list)
{
    qsort(list->points, (size_t)list->count, sizeof(cs_point), compare_points);
}
