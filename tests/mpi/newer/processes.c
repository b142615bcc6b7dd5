/* Jobs that spawn processes, or connect to them. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "newer/newer.h"

/* Uses an intercommunicator, and what can be made from it. */
static void use_connection(MPI_Comm across, bool high)
{
    MPI_Comm merged, copy, side, again;
    use_communicator(across);
    MPI_Intercomm_merge(across, high, &merged);
    MPI_Comm_dup(merged, &copy);
    use_communicator(copy);
    const int other_leader = high ? 0 : size_of(across);
    MPI_Intercomm_create(MPI_COMM_WORLD, 0, copy, other_leader, 0, &again);
    use_communicator(again);
    MPI_Comm_split(merged, high, 0, &side);
    use_communicator(side);
    MPI_Comm *made[] = {&side, &again, &copy, &merged};
    for (int i = 0; i < LENGTH(made); i++)
        MPI_Comm_free(made[i]);
    MPI_Comm_disconnect(&across);
    use_communicator(MPI_COMM_WORLD);
}

int child(void)
{
    MPI_Comm parent;
    MPI_Init(NULL, NULL);
    MPI_Comm_get_parent(&parent);
    use_connection(parent, true);
    return MPI_Finalize();
}

/* Collective. MPICH over UCX has no ports, and spawns through them. */
static bool open_port(char port[MPI_MAX_PORT_NAME])
{
    const bool leads = rank_in(MPI_COMM_WORLD) == 0;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int opened = leads && MPI_Open_port(MPI_INFO_NULL, port) == MPI_SUCCESS;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Bcast(&opened, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (leads && !opened)
        puts("unsupported");
    return opened;
}

static void close_port(const char *port)
{
    if (rank_in(MPI_COMM_WORLD) == 0)
        MPI_Close_port(port);
}

/* One child without collshim, then two with it. */
void spawn_children(void)
{
    char port[MPI_MAX_PORT_NAME], self[PATH_MAX], preload[4 * PATH_MAX];
    char env[] = "/usr/bin/env", none[] = "LD_PRELOAD=", role[] = "child";
    if (!open_port(port))
        return;
    close_port(port);
    EXPECT(realpath("/proc/self/exe", self));
    const char *libraries = getenv("LD_PRELOAD");
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", libraries ? libraries : "");
    char *without[] = {none, self, role, NULL}, *with[] = {preload, self, role, NULL};
    MPI_Comm across;
    MPI_Comm_spawn(env, without, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &across, MPI_ERRCODES_IGNORE);
    use_connection(across, false);
    MPI_Comm_spawn_multiple(2, (char *[]){env, env}, (char **[]){with, with}, (int[]){1, 1},
                            (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &across,
                            MPI_ERRCODES_IGNORE);
    use_connection(across, false);
}

void connect_halves(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    if (!open_port(port))
        return;
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_Comm across;
    (rank_in(MPI_COMM_WORLD) ? MPI_Comm_connect : MPI_Comm_accept)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                                                                   &across);
    use_communicator(across);
    MPI_Comm_disconnect(&across);
    close_port(port);
}

/* Wrong: the call is collective. */
void spawn_on_one_rank(void)
{
    MPI_Comm across;
    if (rank_in(MPI_COMM_WORLD) == 0)
        MPI_Comm_spawn("/bin/true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &across,
                       MPI_ERRCODES_IGNORE);
    else
        MPI_Barrier(MPI_COMM_WORLD);
}
