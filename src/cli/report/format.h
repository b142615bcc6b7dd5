/* The formats of a report. A new one is a file, its declaration here and a row in report.c. Each leaves its
 * errors in the stream. */
#ifndef CS_CLI_REPORT_FORMAT_H
#define CS_CLI_REPORT_FORMAT_H

#include <stdio.h>

#include "cli/report/digest.h"

void cs_write_text(FILE *stream, const cs_digest *digest);
void cs_write_html(FILE *stream, const cs_digest *digest);
void cs_write_sarif(FILE *stream, const cs_digest *digest);
void cs_write_junit(FILE *stream, const cs_digest *digest);
void cs_write_perfetto(FILE *stream, const cs_digest *digest);

/* The files of share/report/, which the build turns into strings. */
extern const char cs_report_html[], cs_report_css[], cs_report_js[];

#endif
