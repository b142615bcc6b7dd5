/* Controls: how `collshim tune` switches rules inside the preloaded library, and how it and `collshim bench`
 * see what ran.
 *
 * The library exports nothing for this. The command exports collshim_take_controls, and the library calls it
 * at the end of MPI_Init. So what is timed is the very code that programs get.
 */
#ifndef CS_CORE_SELECT_CONTROLS_H
#define CS_CORE_SELECT_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

/* For a process with one thread, between its calls. */
typedef struct {
    const char *version; /* always the first member; the rest is only for a command of the same version */
    const int *node_of;  /* by world rank, pretended nodes included */
    /* Puts the `algorithms` of the JSON text `config` in force. All ranks of the next calls must do the same.
     * False where it is wrong, or without memory. */
    bool (*use_rules)(const char *config);
    /* This rank's traced calls that the rule named `origin` gave to `algorithm`, or to any where that is
     * NULL. */
    int64_t (*served)(const char *origin, const char *algorithm);
} cs_controls;

__attribute__((visibility("default"))) void collshim_take_controls(const cs_controls *offered);

/* Hands the controls to a program that defines that function. */
void cs_controls_offer(void);

#endif
