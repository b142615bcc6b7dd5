/* The environment variables that collshim reads. */
#ifndef CS_CONFIG_VARIABLES_H
#define CS_CONFIG_VARIABLES_H

typedef struct {
    const char *name;
    const char *help;
} cs_variable;

/* Row `index`, or NULL past the end. */
const cs_variable *cs_variable_at(int index);

/* COLLSHIM_CONTACT_SECONDS, or its default where it is unset or wrong. */
long cs_contact_seconds(void);

/* Calls `warn` for each COLLSHIM_ variable that has no effect, with a message that holds the user's bytes as
 * they are. */
void cs_variables_check(void (*warn)(const char *message));

#endif
