#include "io/parcel.h"

#include "datatype/bulk.h"
#include "datatype/runs.h"

/* A window is smaller than 4 GiB. */
typedef struct {
    uint32_t offset, width, count, stride;
} short_strip;

typedef struct {
    cs_parcel *parcel;
    short_strip *next;
    int64_t room; /* left for strips and data */
} packer;

static packer begin(cs_parcel *parcel, int64_t room, cs_parcel_errand errand)
{
    *parcel = (cs_parcel){.errand = errand};
    return (packer){parcel, (short_strip *)(parcel + 1), room - (int64_t)sizeof *parcel - CS_CACHE_LINE};
}

/* Takes as much of the strip as fits. Returns whether that was all. */
static bool add_strip(void *context, const cs_strip *strip)
{
    packer *pack = context;
    cs_parcel *parcel = pack->parcel;
    const int64_t room = pack->room - (int64_t)sizeof(short_strip);
    const bool has_data = parcel->errand != CS_TO_MARK,
               fits = !has_data || strip->count * strip->width <= room;
    if (room <= 0)
        return false;
    const int64_t count = fits ? strip->count : cs_max(1, room / strip->width),
                  width = fits ? strip->width : cs_min(strip->width, room);
    *pack->next++ = (short_strip){(uint32_t)(strip->offset + parcel->origin), (uint32_t)width,
                                  (uint32_t)count, (uint32_t)strip->stride};
    parcel->described += (int64_t)sizeof(short_strip);
    parcel->bytes += count * width;
    pack->room = room - (has_data ? count * width : 0);
    return fits;
}

void cs_parcel_of_view(cs_parcel *parcel, int64_t room, cs_parcel_errand errand, const cs_view *view,
                       int64_t start, int64_t end, int64_t window_start)
{
    packer pack = begin(parcel, room, errand);
    parcel->stream = start;
    if (start < end) {
        const cs_layout *layout = view->filetype->layout;
        parcel->origin = view->displacement - window_start;
        parcel->has_layout = layout->bytes <= CS_LARGEST_LAYOUT;
        if (parcel->has_layout) {
            memcpy(parcel + 1, layout, (size_t)layout->bytes);
            parcel->described = layout->bytes;
            parcel->bytes =
                errand == CS_TO_MARK ? end - start : cs_min(end - start, room - cs_parcel_head(parcel));
        } else {
            cs_layout_walk(layout, start, end - start, add_strip, &pack);
        }
    }
    parcel->is_last = start + parcel->bytes == end;
}

/* The run at `start`, with those that follow it at one width and stride, up to about `limit` bytes. */
static cs_strip next_strip(const cs_coverage *coverage, int64_t start, int64_t limit)
{
    cs_strip strip = {.count = 1};
    strip.width = cs_coverage_next_run(coverage, &start);
    strip.offset = start;
    while (strip.width && strip.count * strip.width < limit) {
        int64_t next = start + strip.width;
        if (cs_coverage_next_run(coverage, &next) != strip.width ||
            (strip.count > 1 && next - start != strip.stride))
            break;
        strip.stride = next - start;
        strip.count++;
        start = next;
    }
    return strip;
}

void cs_parcel_of_coverage(cs_parcel *parcel, int64_t room, cs_parcel_errand errand,
                           const cs_coverage *coverage, int64_t *start)
{
    packer pack = begin(parcel, room, errand);
    for (bool fits = true; fits && *start < coverage->high;) {
        const short_strip *added = pack.next;
        const cs_strip strip = next_strip(coverage, *start, room);
        fits = add_strip(&pack, &strip);
        if (added != pack.next)
            *start = added->offset + (int64_t)(added->count - 1) * added->stride + added->width;
    }
    parcel->is_last = *start >= coverage->high;
}

typedef struct {
    char *data, *window;
    cs_coverage *coverage;
    int64_t origin;
    bool gathers;
} mover;

static void move_runs(mover *move, const cs_strip *strip)
{
    const int64_t offset = strip->offset + move->origin;
    if (move->coverage)
        cs_coverage_mark(move->coverage, offset, strip->width, strip->count, strip->stride);
    if (!move->window)
        return;
    char *place = move->window + offset;
    if (strip->count == 1)
        cs_copy(move->gathers ? move->data : place, move->gathers ? place : move->data, strip->width);
    else if (move->gathers)
        cs_copy_strided(move->data, place, strip->width,
                        &(cs_axis){strip->count, strip->width, strip->stride});
    else
        cs_copy_strided(place, move->data, strip->width,
                        &(cs_axis){strip->count, strip->stride, strip->width});
    move->data += strip->count * strip->width;
}

static bool move_strip(void *context, const cs_strip *strip)
{
    move_runs(context, strip);
    return true;
}

/* Most strips of an irregular view are one short run. */
static CS_INLINE void move_listed(const short_strip *strips, int64_t count, mover *move, int64_t unit)
{
    for (const short_strip *strip = strips; strip < strips + count; strip++) {
        if (strip->count > 1 || strip->width > CS_COVERAGE_WORD || !move->window) {
            move_runs(move, &(cs_strip){strip->offset, strip->width, strip->count, strip->stride});
            continue;
        }
        char *place = move->window + strip->offset;
        if (move->coverage)
            cs_coverage_mark_short(move->coverage, strip->offset, strip->width);
        cs_copy_run(move->gathers ? move->data : place, move->gathers ? place : move->data, strip->width,
                    unit);
        move->data += strip->width;
    }
}

static void move_all(const cs_parcel *parcel, mover move)
{
    if (parcel->has_layout) {
        move.origin = parcel->origin;
        cs_layout_walk((const cs_layout *)(parcel + 1), parcel->stream, parcel->bytes, move_strip, &move);
        return;
    }
    const int64_t count = parcel->described / (int64_t)sizeof(short_strip);
    CS_FOR_MEAN_WIDTH(parcel->bytes, count, move_listed, (const short_strip *)(parcel + 1), count, &move);
}

void cs_parcel_scatter(const cs_parcel *parcel, const char *data, char *window, cs_coverage *coverage)
{
    move_all(parcel, (mover){.data = (char *)data, .window = window, .coverage = coverage});
}

void cs_parcel_gather(const cs_parcel *parcel, char *data, const char *window)
{
    move_all(parcel, (mover){.data = data, .window = (char *)window, .gathers = true});
}
