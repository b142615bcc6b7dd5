/* The calling thread's Python frames, in a process that has CPython. Thread-safe, and never takes the GIL. */
#ifndef CS_TRACE_PYTHON_H
#define CS_TRACE_PYTHON_H

#include <jansson.h>

#include "base/place.h"
#include "trace/module.h"

/* Valid until the thread returns to the interpreter. */
typedef struct cs_python_frame cs_python_frame;

/* Looks for the interpreter. */
void cs_python_start(void);

bool cs_python_is_interpreter(const cs_module *module);

/* The innermost frame, and the one that called a frame. NULL where there is none, or the interpreter is not
 * one whose frames can be read. */
const cs_python_frame *cs_python_top(void);
const cs_python_frame *cs_python_caller(const cs_python_frame *frame);

/* Tells the frame's instruction from all others of this process, quickly. */
uint64_t cs_python_key(const cs_python_frame *frame);

/* The frame as site.h describes it, or NULL without memory; with its place and owner. Slow. */
json_t *cs_python_describe(const cs_python_frame *frame, cs_place *place, cs_owner *owner);

bool cs_place_is_python(cs_place place);
bool cs_python_same_function(cs_place one, cs_place other);

/* The frame of a Python place that this process has not been at, from that of `neighbour`, a place in the
 * same file; NULL stands for none. */
json_t *cs_python_infer(cs_place place, cs_place neighbour, const json_t *neighbour_frame);

#endif
