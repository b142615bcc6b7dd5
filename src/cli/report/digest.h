/* What all formats are written from. */
#ifndef CS_CLI_REPORT_DIGEST_H
#define CS_CLI_REPORT_DIGEST_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_t *report;      /* as share/report.schema.json describes it */
    json_t *directories; /* of the report's runs, as the file system spells them */
    const char *source_root;
} cs_digest;

/* Reads the runs at or below `paths`. False, after a message and with nothing to free, where there is none or
 * they cannot be read. */
bool cs_digest_read(cs_digest *digest, const char *const *paths, int count, const char *source_root);
void cs_digest_free(cs_digest *digest);

#endif
