#include "cli/report/source.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/report/value.h"

enum { LINES_BEFORE = 3, LINES_AFTER = 2, LONGEST_LINE = 400, LARGEST_SOURCE = 64 * CS_MIB };

char *cs_source_root(const char *named)
{
    char *start = realpath(named ? named : ".", NULL);
    if (!start)
        cs_command_fail("cannot find the source root %s: %s", named ? named : ".", strerror(errno));
    if (!start || named)
        return start;
    char *root = cs_required(strdup(start));
    for (; *root; *strrchr(root, '/') = '\0') {
        char *marker = cs_formatted("%s/.git", root);
        const bool is_repository = access(marker, F_OK) == 0;
        free(marker);
        if (is_repository) {
            free(start);
            return root;
        }
    }
    free(root);
    return start;
}

/* Undoes the \xNN in which a run's files hold the bytes that are not UTF-8. */
static void restore_bytes(char *path)
{
    char *out = path;
    for (const char *at = path; *at;) {
        if (at[0] == '\\' && at[1] == 'x' && at[2] >= '8' && isxdigit((unsigned char)at[2]) &&
            isxdigit((unsigned char)at[3])) {
            *out++ = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 4;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
}

/* Resolves "." and ".." in an absolute path whose directories may be gone, as a build's often are. */
static void drop_dots(char *path)
{
    char *out = path;
    for (const char *at = path; *(at += strspn(at, "/"));) {
        const size_t length = strcspn(at, "/");
        if (length == 2 && strncmp(at, "..", 2) == 0) {
            while (out > path && *--out != '/')
                continue;
        } else if (length != 1 || *at != '.') {
            *out++ = '/';
            out = (char *)memmove(out, at, length) + length;
        }
        at += length;
    }
    *out = '\0';
}

static char *absolute_path(const json_t *frame, const char *root)
{
    char *file = cs_required(strdup(cs_text_at(frame, "file")));
    restore_bytes(file);
    char *path = cs_formatted("%s/%s", *file == '/' ? "" : root, file);
    char *real = realpath(path, NULL);
    free(file);
    if (real) {
        free(path);
        return real;
    }
    drop_dots(path);
    return path;
}

char *cs_source_path(const json_t *frame, const char *root)
{
    if (!*cs_text_at(frame, "file"))
        return NULL;
    char *path = absolute_path(frame, root);
    const size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(path, root, length) == 0 && path[length] == '/')
        memmove(path, path + length + 1, strlen(path + length));
    return path;
}

static json_t *read_lines(const char *path, json_int_t first, json_int_t last)
{
    json_t *lines = json_array();
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size > LARGEST_SOURCE)
        return lines;
    FILE *file = fopen(path, "re");
    if (!file)
        return lines;
    char *line = NULL;
    size_t capacity = 0;
    for (json_int_t number = 1; number <= last && getline(&line, &capacity, file) > 0; number++)
        if (number >= first)
            json_array_append_new(
                lines,
                cs_text_jsonf("%.*s", (int)cs_min((int64_t)strcspn(line, "\r\n"), LONGEST_LINE), line));
    free(line);
    fclose(file);
    return lines;
}

json_t *cs_source_excerpt(const json_t *frame, const char *root)
{
    const json_int_t line = cs_count_at(frame, "line"), first = cs_max(line - LINES_BEFORE, 1);
    if (!line || !*cs_text_at(frame, "file"))
        return NULL;
    char *absolute = absolute_path(frame, root), *path = cs_source_path(frame, root);
    json_t *lines = read_lines(absolute, first, line + LINES_AFTER), *excerpt = NULL;
    if ((json_int_t)json_array_size(lines) > line - first)
        excerpt = json_pack("{so sI sI sO}", "path", cs_text_json(path), "line", line, "first_line", first,
                            "lines", lines);
    json_decref(lines);
    free(absolute);
    free(path);
    return excerpt;
}
