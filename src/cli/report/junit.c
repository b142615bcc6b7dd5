/* JUnit XML: a test case for each run, which fails as the command's exit status would for that run alone. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/format.h"
#include "cli/report/value.h"
#include "cli/report/words.h"

/* Of UTF-8 text. XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static void print_xml(FILE *stream, const char *text, bool keeps_lines)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) {
            fprintf(stream, "\\xef\\xbf\\x%02x", at[2]);
            at += 2;
        } else if (strchr("&<>\"", *at)) {
            fprintf(stream, "&#%d;", *at);
        } else if ((*at < ' ' && !(*at == '\n' && keeps_lines)) || *at == 0x7f) {
            fprintf(stream, "\\x%02x", *at);
        } else {
            fputc(*at, stream);
        }
    }
}

static bool fails_on(const json_t *report, const char *severity)
{
    return cs_text_is(report, "fail_on", "warning") || cs_text_is(report, "fail_on", severity);
}

static bool has_failed(const json_t *report, const json_t *run)
{
    return (fails_on(report, "error") && cs_count_at(run, "errors")) ||
           (fails_on(report, "warning") && cs_count_at(run, "warnings"));
}

static bool is_skipped(const json_t *report, const json_t *run)
{
    return !cs_flag_at(run, "was_checked") && !has_failed(report, run);
}

static void print_account(FILE *stream, const json_t *run)
{
    fprintf(stream, "%s checked, %s, %s; %s in ", cs_counted(cs_count_at(run, "checked"), "call").text,
            cs_counted(cs_count_at(run, "errors"), "error").text,
            cs_counted(cs_count_at(run, "warnings"), "warning").text,
            cs_flag_at(run, "partial") ? "partial run" : "run");
    print_xml(stream, cs_text_at(run, "directory"), false);
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(run, "notes"), index, item) {
        fputs("; ", stream);
        print_xml(stream, json_string_value(item), false);
    }
    fputc('\n', stream);
    json_array_foreach (json_object_get(run, "findings"), index, item)
        print_xml(stream, cs_text_at(item, "text"), true);
}

static void print_failure(FILE *stream, const json_t *report, const json_t *run)
{
    const json_t *first = NULL;
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(run, "findings"), index, finding)
        if (!first && fails_on(report, cs_text_at(finding, "severity")))
            first = finding;
    const char *text = first ? cs_text_at(first, "text") : "a finding is counted, but cannot be read";
    char *title = cs_required(strndup(text, strcspn(text, "\n")));
    fputs("      <failure type=\"", stream);
    print_xml(stream, first ? cs_text_at(first, "code") : "unlisted", false);
    fputs("\" message=\"", stream);
    print_xml(stream, title, false);
    fputs("\">", stream);
    print_account(stream, run);
    fputs("</failure>\n", stream);
    free(title);
}

/* CI systems show only one of several cases with the same name, so a label that repeats is numbered. */
static void print_case(FILE *stream, const json_t *report, const json_t *run, json_t *labels)
{
    const char *label = cs_text_at(run, "label");
    cs_add_count(labels, label, 1);
    fputs("    <testcase classname=\"collshim\" name=\"", stream);
    print_xml(stream, label, false);
    if (cs_count_at(labels, label) > 1)
        fprintf(stream, " (%lld)", cs_count_at(labels, label));
    fprintf(stream, "\" time=\"%.3f\">\n", cs_amount_at(run, "duration_seconds"));
    if (has_failed(report, run)) {
        print_failure(stream, report, run);
    } else {
        fputs(is_skipped(report, run) ? "      <skipped message=\"no call was checked\"/>\n" : "", stream);
        fputs("      <system-out>", stream);
        print_account(stream, run);
        fputs("</system-out>\n", stream);
    }
    fputs("    </testcase>\n", stream);
}

void cs_write_junit(FILE *stream, const cs_digest *digest)
{
    const json_t *report = digest->report;
    const bool lacks_runs = cs_count_at(report, "checked_runs") < cs_count_at(report, "min_runs");
    json_t *runs = json_object_get(report, "runs"), *run, *labels = json_object();
    size_t index, failures = 0, skipped = 0;
    json_array_foreach (runs, index, run) {
        failures += has_failed(report, run);
        skipped += is_skipped(report, run);
    }
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"collshim\" "
            "tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\" time=\"%.3f\">\n",
            json_array_size(runs) + lacks_runs, failures, lacks_runs, skipped,
            cs_total_at(runs, "duration_seconds"));
    json_array_foreach (runs, index, run)
        print_case(stream, report, run, labels);
    if (lacks_runs)
        fprintf(stream,
                "    <testcase classname=\"collshim\" name=\"--min-runs\" time=\"0\">\n"
                "      <error type=\"too-few-runs\" message=\"%s, fewer than %lld\"/>\n    </testcase>\n",
                cs_counted(cs_count_at(report, "checked_runs"), "checked run").text,
                cs_count_at(report, "min_runs"));
    fputs("  </testsuite>\n</testsuites>\n", stream);
    json_decref(labels);
}
