/* The array form of the trace-event format, which viewers accept without its closing bracket. Each line is
 * an event and a comma, up to the last. What the calls of one cs_site_stats share is formatted once, by
 * jansson; the numbers of each call are formatted here, since printf would take several times as long as the
 * call did. Processes and threads count from 1, since Perfetto takes 0 for the kernel's idle task.
 */
#include "trace/event_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "trace/callers.h"
#include "trace/comm_stats.h"
#include "trace/output.h"

enum {
    BUFFER_BYTES = 256 * CS_KIB,
    NUMBERS_BYTES = 704, /* a call's line, less its `event_text` */
    END_BYTES = 384,
    MAX_PLACE_BYTES = 100, /* in every line; C++ names run to thousands */
};

static struct {
    int rank, node;
    bool is_begun, is_full, is_broken;
    int64_t bytes_left;   /* bytes that may still be added */
    int64_t bytes, calls; /* on disk */
    int64_t buffered_calls;
    int64_t last_end; /* of the latest call, on `last_thread` */
    unsigned last_thread;
    bool has_figures; /* for the next call */
    cs_file_figures figures;
    json_t *announced_sites; /* a set of ids */
    size_t length;
    char buffer[BUFFER_BYTES];
} file;

cs_site_stats cs_figures_follow, cs_switch_is_made;

void cs_event_file_start(int world_rank, int node, int64_t max_bytes)
{
    file.rank = world_rank;
    file.node = node;
    file.bytes_left = max_bytes - END_BYTES;
    file.announced_sites = json_object();
}

static void write_buffer(void)
{
    char name[32];
    snprintf(name, sizeof name, "trace/rank-%d.json", file.rank);
    if (cs_output_append(name, file.buffer, file.length)) {
        file.bytes += (int64_t)file.length;
        file.calls += file.buffered_calls;
        return;
    }
    file.is_full = file.is_broken = true;
    cs_output_cut(name, file.bytes); /* these lines count as dropped, and the summary needs disk space */
}

void cs_event_file_flush(void)
{
    if (file.calls + file.buffered_calls == 0 || file.length == 0)
        return;
    if (!file.is_broken)
        write_buffer();
    file.length = 0;
    file.buffered_calls = 0;
}

/* Where to write up to `length` bytes, which then count once they are committed; or NULL. */
static char *reserve(size_t length)
{
    if (file.length + length > BUFFER_BYTES)
        cs_event_file_flush();
    file.is_full |= file.length + length > BUFFER_BYTES;
    return file.is_full ? NULL : file.buffer + file.length;
}

static bool commit(const char *end)
{
    int64_t length = end - (file.buffer + file.length);
    file.is_full |= length > file.bytes_left;
    if (file.is_full)
        return false;
    file.bytes_left -= length;
    file.length += (size_t)length;
    return true;
}

/* Consumes `arguments`. */
static char *spell_metadata(const char *name, json_t *arguments)
{
    json_t *event = json_pack("{ss ss si si so}", "name", name, "ph", "M", "pid", file.rank + 1, "tid", 1,
                              "args", arguments);
    char *text = cs_output_dump(event, JSON_COMPACT);
    json_decref(event);
    return text;
}

/* Consumes `text`. */
static void add_line(const char *before, char *text, const char *after)
{
    file.is_full |= !text;
    char *at = text ? reserve(strlen(before) + strlen(text) + strlen(after) + 1) : NULL;
    if (at)
        commit(stpcpy(stpcpy(stpcpy(at, before), text), after));
    free(text);
}

static void add_metadata(const char *before, const char *name, json_t *arguments, const char *after)
{
    add_line(before, spell_metadata(name, arguments), after);
}

static void begin(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    add_metadata("[\n", "collshim_start",
                 json_pack("{ss si si si so so}", "format", "collshim-trace", "version", CS_FORMAT_VERSION,
                           "rank", file.rank, "node", file.node, "host", cs_text_json(host), "clock",
                           cs_timeline_json()),
                 ",\n");
    add_metadata("", "process_name", json_pack("{so}", "name", json_sprintf("rank %d", file.rank)), ",\n");
    add_metadata("", "process_sort_index", json_pack("{si}", "sort_index", file.rank), ",\n");
    file.is_begun = true;
}

static json_t *short_text(const json_t *place)
{
    const char *text = json_string_value(json_object_get(place, "text"));
    return text ? cs_text_jsonf("%.*s%s", MAX_PLACE_BYTES, text, strlen(text) > MAX_PLACE_BYTES ? "..." : "")
                : NULL;
}

/* Sets `event_text`, the members of "args" that never change, and announces its site. */
static void prepare(cs_site_stats *site_stats)
{
    json_t *id = cs_id_json(site_stats->key.site->id);
    json_t *place = cs_traced_site_json(site_stats->key.site);
    if (id && !json_object_get(file.announced_sites, json_string_value(id))) {
        json_object_set_new(file.announced_sites, json_string_value(id), json_true());
        add_metadata("", "collshim_site", json_pack("{sO sO}", "id", id, "place", place), ",\n");
    }
    json_t *shared =
        json_pack("{so so sO so sb ss* so*}", "algorithm", cs_text_json(site_stats->key.choice->algorithm),
                  "why", cs_text_json(site_stats->key.choice->why), "site", id, "place", short_text(place),
                  "checked", site_stats->key.checked, "unchecked", site_stats->key.unchecked, "left_early",
                  site_stats->key.left_early ? json_true() : NULL);
    site_stats->event_text = cs_output_dump(shared, JSON_COMPACT | JSON_EMBED);
    site_stats->event_text_length = site_stats->event_text ? strlen(site_stats->event_text) : 0;
    file.is_full |= !site_stats->event_text;
    json_decref(shared);
    json_decref(place);
    json_decref(id);
}

static CS_INLINE char *put_text(char *at, const char *text)
{
    return mempcpy(at, text, strlen(text));
}

/* For a value below 1,000, with leading zeros. */
static inline char *put_three_digits(char *at, unsigned value)
{
    at[0] = (char)('0' + value / 100);
    at[1] = (char)('0' + value / 10 % 10);
    at[2] = (char)('0' + value % 10);
    return at + 3;
}

static char *put_digits(char *at, uint64_t value)
{
    if (value >= 1000)
        return put_three_digits(put_digits(at, value / 1000), (unsigned)(value % 1000));
    if (value >= 100)
        return put_three_digits(at, (unsigned)value);
    if (value >= 10)
        *at++ = (char)('0' + value / 10);
    *at = (char)('0' + value % 10);
    return at + 1;
}

static CS_INLINE char *put_integer(char *at, const char *key, uint64_t value)
{
    return put_digits(put_text(at, key), value);
}

static CS_INLINE char *put_microseconds(char *at, const char *key, int64_t nanoseconds)
{
    at = put_integer(at, key, (uint64_t)nanoseconds / 1000);
    return put_three_digits(put_text(at, "."), (unsigned)((uint64_t)nanoseconds % 1000));
}

/* Most calls are on the communicator of the one before. */
static CS_INLINE char *put_id(char *at, const char *key, uint64_t id)
{
    static uint64_t spelt;
    static char digits[] = "0000000000000000";
    for (int index = 0; id != spelt && index < 16; index++)
        digits[index] = "0123456789abcdef"[id >> (60 - 4 * index) & 15];
    spelt = id;
    return mempcpy(put_text(at, key), digits, 16);
}

/* Programs make communicators that differ only in their ids by the thousand, and spelling one takes jansson
 * longer than the library takes to make it. */
static void add_communicator(const cs_comm_stats_heading *heading)
{
    static struct {
        uint64_t key;
        char *text;
    } spelt[16];
    const uint64_t key =
        cs_mix(cs_mix(cs_mix(cs_hash_text(heading->name), (uint64_t)heading->size << 1 | heading->is_file),
                      (uint64_t)heading->nodes),
               (uint64_t)heading->first_group);
    __typeof__(*spelt) *line = &spelt[key % CS_LENGTH(spelt)];
    if (!line->text || line->key != key) {
        free(line->text);
        line->key = key;
        line->text = spell_metadata("collshim_communicator", cs_comm_stats_heading_json(heading));
    }
    static const char id_key[] = "\"id\":\"";
    char *id = line->text ? strstr(line->text, id_key) : NULL;
    if (id)
        put_id(id, id_key, heading->id);
    add_line("", id ? strdup(line->text) : NULL, ",\n");
}

static char *put_figures(char *at)
{
    at = put_integer(at, ",\"pieces\":", (uint64_t)file.figures.pieces);
    at = put_integer(at, ",\"system_calls\":", (uint64_t)file.figures.system_calls);
    at = put_integer(at, ",\"file_start\":", (uint64_t)file.figures.start);
    file.has_figures = false;
    return put_integer(at, ",\"file_end\":", (uint64_t)file.figures.end);
}

static CS_INLINE char *put_head(char *at, const char *name, const char *phase, const cs_record *record,
                                int64_t time)
{
    at = put_text(put_text(put_text(put_text(at, "{\"name\":\""), name), "\",\"ph\":\""), phase);
    at = put_integer(at, "\",\"pid\":", (uint64_t)file.rank + 1);
    at = put_integer(at, ",\"tid\":", record->thread ? record->thread : CS_THREAD_MASK + 1);
    return put_microseconds(at, ",\"ts\":", time);
}

/* A Wait is two events, for its beginning and its end, so that each complete event is a call. */
static void add_call(const cs_record *record, const cs_moment *now)
{
    const cs_site_stats *site_stats = record->site_stats;
    char *at = reserve(site_stats->event_text_length + NUMBERS_BYTES);
    if (!at)
        return;
    /* Each flush measures the tick anew, which must not make a thread's calls overlap. */
    int64_t start =
        cs_max(cs_moment_place(now, record->entered), record->thread == file.last_thread ? file.last_end : 0);
    int64_t waiting = (int64_t)((double)record->waiting * now->tick_nanoseconds);
    int64_t moving = (int64_t)((double)record->moving * now->tick_nanoseconds);
    file.last_thread = record->thread;
    file.last_end = start + waiting + moving;

    const char *name = cs_kind_name(site_stats->key.kind);
    at = record->is_wait
             ? put_head(at, "MPI_Wait", "B", record, start)
             : put_microseconds(put_head(at, name, "X", record, start), ",\"dur\":", waiting + moving);
    at = put_id(at, ",\"args\":{\"communicator\":\"", record->communicator);
    at = put_integer(at, "\",\"sequence\":", record->sequence);
    if (record->is_wait) {
        at = put_text(put_text(put_text(at, ",\"call\":\""), name), "\"");
    } else {
        at = put_integer(at, ",\"bytes_sent\":", (uint64_t)record->sent);
        at = put_integer(at, ",\"bytes_received\":", (uint64_t)record->received);
    }
    at = put_microseconds(at, ",\"waiting_us\":", waiting);
    at = put_microseconds(at, ",\"moving_us\":", moving);
    if (file.has_figures)
        at = put_figures(at);
    at = put_text(mempcpy(put_text(at, ","), site_stats->event_text, site_stats->event_text_length), "}},\n");
    if (record->is_wait)
        commit(put_text(put_head(at, "MPI_Wait", "E", record, file.last_end), ",\"args\":{}},\n"));
    else
        file.buffered_calls += commit(at);
}

bool cs_event_file_allocates(const cs_record *record)
{
    return !file.is_begun || !record->site_stats ||
           (record->site_stats != &cs_figures_follow && !file.is_full && !record->site_stats->event_text);
}

bool cs_event_file_add(const cs_record *record, const cs_moment *now)
{
    if (!file.is_begun)
        begin();
    if (!record->site_stats) {
        if (!file.is_full)
            add_communicator(record->heading);
        free(record->heading);
    } else if (record->site_stats == &cs_switch_is_made) {
        add_metadata("", "collshim_switch", cs_switch_json(record->made, now->tick_nanoseconds), ",\n");
    } else if (record->site_stats == &cs_figures_follow) {
        file.figures = record->figures;
        file.has_figures = true;
    } else if (!file.is_full) {
        if (!record->site_stats->event_text)
            prepare(record->site_stats);
        add_call(record, now);
    }
    return !file.is_full;
}

int64_t cs_event_file_finish(int64_t calls)
{
    cs_event_file_flush();
    if (file.calls > 0 && !file.is_broken) {
        file.is_full = false;
        file.bytes_left += END_BYTES;
        add_metadata("", "collshim_end",
                     json_pack("{sI sI so}", "events", (json_int_t)file.calls, "dropped_events",
                               (json_int_t)(calls - file.calls), "clock", cs_timeline_json()),
                     "\n]\n");
        cs_event_file_flush();
    }
    file.is_full = file.is_broken = true;
    return file.calls;
}
