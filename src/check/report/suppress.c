#include "check/report/suppress.h"

#include <fnmatch.h>

#include "call/call.h"

static const char *const frame_keys[] = {"function", "file", "library"};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool frame_matches(const char *glob, const json_t *frame)
{
    for (size_t key = 0; key < CS_LENGTH(frame_keys); key++) {
        const char *name = json_string_value(json_object_get(frame, frame_keys[key]));
        if (name && (fnmatch(glob, name, 0) == 0 || fnmatch(glob, file_name(name), 0) == 0))
            return true;
    }
    return false;
}

static bool matches_any_frame(const char *glob)
{
    return strcmp(glob, "*") == 0;
}

static bool shows_frame(const char *glob, const json_t *finding)
{
    size_t index, depth;
    json_t *line, *frame;
    json_array_foreach (json_object_get(finding, "ranks"), index, line) {
        if (frame_matches(glob, json_object_get(line, "site")))
            return true;
        json_array_foreach (json_object_get(line, "stack"), depth, frame)
            if (frame_matches(glob, frame))
                return true;
    }
    return false;
}

bool cs_is_suppressed(cs_code code, const json_t *finding)
{
    for (int index = 0; index < cs_settings->check.suppress_count; index++) {
        const cs_suppression *entry = &cs_settings->check.suppress[index];
        if (fnmatch(entry->code, cs_code_name(code), 0) == 0 &&
            (matches_any_frame(entry->frame) || shows_frame(entry->frame, finding)))
            return true;
    }
    return false;
}

bool cs_suppressions_read_stacks(void)
{
    for (int index = 0; index < cs_settings->check.suppress_count; index++)
        if (!matches_any_frame(cs_settings->check.suppress[index].frame))
            return true;
    return false;
}

/* A glob that matches just `name`, which in C++ may hold * and [. */
static json_t *literal_glob(const char *name)
{
    char glob[2048];
    size_t length = 0;
    for (; *name && length + 2 < sizeof glob; name++) {
        if (strchr("*?[\\", *name))
            glob[length++] = '\\';
        glob[length++] = *name;
    }
    if (*name)
        glob[length++] = '*';
    glob[length] = '\0';
    return cs_text_json(glob);
}

json_t *cs_suppression_for(cs_code code, const json_t *finding)
{
    const json_t *site = json_object_get(json_array_get(json_object_get(finding, "ranks"), 0), "site");
    json_t *glob = NULL;
    for (size_t key = 0; key < CS_LENGTH(frame_keys) && !glob; key++) {
        const char *name = json_string_value(json_object_get(site, frame_keys[key]));
        /* Python calls the top level of every file "<module>". */
        if (name && name[0] != '<')
            glob = literal_glob(key == 0 ? name : file_name(name));
    }
    return json_pack("{ssso}", "code", cs_code_name(code), "frame", glob ? glob : json_string("*"));
}
