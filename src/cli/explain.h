/* The manual's page on findings, which the build turns into a string. */
#ifndef CS_CLI_EXPLAIN_H
#define CS_CLI_EXPLAIN_H

/* docs/findings.md. It ends with a section for each code, "### CODE", whose first line sums it up. */
extern char cs_findings_page[];

#endif
