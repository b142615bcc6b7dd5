/* One run from start to finish, in the working directory: sites, stacks, findings and a queue that wraps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/finding_store.h"
#include "trace/output.h"
#include "trace/run.h"
#include "trace/totals.h"
#include "trace/trace.h"

enum { CALLS = 300000 }; /* more than the queue holds */

static const cs_config config = {.trace = {.level = CS_TRACE_EVENTS, .max_bytes = INT64_MAX, .max_ranks = 1}};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static FILE *open_output(const char *name)
{
    char pattern[128];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*/%s", getenv("COLLSHIM_OUTPUT"), name);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    FILE *file = fopen(found.gl_pathv[0], "r");
    globfree(&found);
    assert_non_null(file);
    return file;
}

static json_t *load_output(const char *name)
{
    FILE *file = open_output(name);
    json_t *value = json_loadf(file, 0, NULL);
    fclose(file);
    assert_non_null(value);
    return value;
}

static void assert_count(const char *name, const char *key, json_int_t expected)
{
    json_t *value = load_output(name);
    assert_int_equal(cs_integer_at(value, key), expected);
    json_decref(value);
}

__attribute__((noinline)) static const cs_site *site_of_caller(void)
{
    return cs_site_find(__builtin_return_address(0));
}

static void a_site_is_the_line_of_the_call(void **state)
{
    (void)state;
    const cs_site *site = site_of_caller();
    int line = __LINE__ - 1;
    assert_int_not_equal(site->id, site_of_caller()->id);
    json_t *frame = cs_place_json(site->place);
    assert_int_equal(cs_integer_at(frame, "line"), line);
    assert_string_equal(text_of(frame, "function"), __func__);
    assert_int_equal(*text_of(frame, "file"), '/');
    json_decref(frame);
}

static void unknown_places_say_so(void **state)
{
    (void)state;
    json_t *frame = cs_place_json((cs_place){12345, 6});
    assert_string_equal(text_of(frame, "text"), "unknown site");
    json_decref(frame);
    assert_int_equal(cs_site_find(NULL)->id, 0);
}

static inline __attribute__((always_inline)) json_t *inlined(void)
{
    return cs_stack_json();
}

static void a_stack_has_inlined_frames_and_ends_in_main(void **state)
{
    (void)state;
    json_t *stack = inlined();
    int line = __LINE__ - 1;
    assert_string_equal(text_of(json_array_get(stack, 0), "function"), "inlined");
    assert_string_equal(text_of(json_array_get(stack, 1), "function"), __func__);
    assert_int_equal(cs_integer_at(json_array_get(stack, 1), "line"), line);
    assert_string_equal(text_of(json_array_get(stack, json_array_size(stack) - 1), "function"), "main");
    json_decref(stack);
}

static cs_stored_finding *file(uint64_t key, cs_severity severity)
{
    json_t *finding = json_pack("{sI}", "sequence", (json_int_t)key);
    cs_stored_finding *stored = cs_finding_store_add(key, severity, finding, "text");
    json_decref(finding);
    return stored;
}

static void findings_are_on_disk_at_once_and_only_once(void **state)
{
    (void)state;
    cs_stored_finding *first = file(1, CS_SEVERITY_WARNING);
    assert_count("findings/rank-0-0001.json", "count", 1);
    assert_ptr_equal(file(1, CS_SEVERITY_WARNING), first);
    cs_finding_store_repeat(first);
    for (uint64_t key = 2; key <= CS_MAX_FINDINGS + 5; key++)
        cs_finding_store_repeat(file(key, CS_SEVERITY_WARNING));
    file(0, CS_SEVERITY_ERROR);
    assert_count("findings/rank-0-1001.json", "sequence", 0); /* warnings never crowd out an error */
}

static void the_finish_counts_everything(void **state)
{
    (void)state;
    static const cs_choice choice = {"ours", "a \"reason\""};
    cs_event event = {.site = site_of_caller(), .choice = &choice, .checked = true, .sent = INT64_C(1) << 40};
    event.comm_stats =
        cs_trace_comm_open(&(cs_comm_stats_heading){1, "world", 1, 1, 0, 1, (int[]){0}, false, 0});
    for (event.sequence = 1; event.sequence <= CALLS; event.sequence++) {
        event.entered = event.agreed = event.finished = cs_ticks();
        cs_trace_record(&event);
    }
    assert_int_equal(cs_run_finish(MPI_COMM_SELF, true), 1);
    cs_trace_record(&event);
    assert_int_equal(cs_run_finish(MPI_COMM_SELF, false), 0);
    assert_count("summary.json", "checked", CALLS);
    assert_count("summary.json", "events", CALLS);
    assert_count("summary.json", "warnings", CS_MAX_FINDINGS + 5);
    assert_count("summary.json", "dropped_findings", 5);
    assert_count("findings/rank-0-0001.json", "count", 3);
}

static void events_survive_the_queue_in_order(void **state)
{
    (void)state;
    FILE *trace = open_output("trace/rank-0.json");
    char line[1024];
    int calls = 0;
    while (fgets(line, sizeof line, trace)) {
        char expected[64];
        snprintf(expected, sizeof expected, "\"sequence\":%d,\"bytes_sent\":1099511627776,", calls + 1);
        if (strstr(line, "\"ph\":\"X\"")) {
            assert_non_null(strstr(line, expected));
            calls++;
        }
    }
    fclose(trace);
    assert_int_equal(calls, CALLS);
    assert_string_equal(line, "]\n");
}

static void sites_are_bounded(void **state)
{
    (void)state;
    static const char addresses[CS_MAX_SITES + 1] = {1};
    const cs_site *first = cs_site_find(addresses);
    for (int i = 0; i < CS_MAX_SITES; i++)
        cs_site_find(&addresses[i]);
    assert_ptr_equal(cs_site_find(&addresses[CS_MAX_SITES]), &cs_other_sites);
    assert_ptr_equal(cs_site_find(addresses), first);
    assert_ptr_not_equal(first, &cs_other_sites);
}

/* In the same second and under one label, as the tasks of a job array start. */
static void many_jobs_get_a_directory_each(void **state)
{
    (void)state;
    enum { JOBS = 16, RUNS = 250 };
    pid_t jobs[JOBS];
    for (int job = 0; job < JOBS; job++) {
        if ((jobs[job] = fork()) != 0)
            continue;
        char directory[PATH_MAX];
        for (int run = 0; run < RUNS; run++)
            cs_output_create("shared/by/all", "task", 0, directory);
        _exit(0);
    }
    for (int job = 0; job < JOBS; job++)
        assert_int_equal(waitpid(jobs[job], NULL, 0), jobs[job]);
    glob_t found;
    assert_int_equal(glob("shared/by/all/task-*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, JOBS * RUNS);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_site_is_the_line_of_the_call),
        cmocka_unit_test(unknown_places_say_so),
        cmocka_unit_test(a_stack_has_inlined_frames_and_ends_in_main),
        cmocka_unit_test(findings_are_on_disk_at_once_and_only_once),
        cmocka_unit_test(the_finish_counts_everything),
        cmocka_unit_test(events_survive_the_queue_in_order),
        cmocka_unit_test(sites_are_bounded),
        cmocka_unit_test(many_jobs_get_a_directory_each),
    };
    char output[] = "test_run-XXXXXX";
    if (!mkdtemp(output) || setenv("COLLSHIM_OUTPUT", output, 1) != 0)
        return 1;
    MPI_Init(NULL, NULL);
    cs_run_start(MPI_COMM_SELF, &config, (int[]){0}, 1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failed;
}
