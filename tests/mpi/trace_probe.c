/* A library that holds collshim's site code and no MPI call, so that any Python can ask it through ctypes. */
#include "trace/site.h"

#pragma GCC visibility push(default)
char *probe(int lines_below);
#pragma GCC visibility pop

/* JSON text: the caller's site and stack, and the name of a place in its function that it has not been at. */
char *probe(int lines_below)
{
    cs_sites_start(NULL, 0);
    cs_place place = cs_site_find(__builtin_return_address(0))->place;
    cs_place unseen = {place.module, place.offset + (uint64_t)lines_below};
    json_t *answer = json_pack("{so so so}", "site", cs_place_json(place), "stack", cs_stack_json(), "unseen",
                               cs_place_json(unseen));
    char *text = json_dumps(answer, 0);
    json_decref(answer);
    return text;
}
