/* Usage: wrong_access [--twin] CASE...
 *
 * --twin runs the cases' right twins. For each case rank 0 prints the name, the error class that each rank
 * got, and whether the ranks' buffers for reading are "untouched" or "changed". The files stay behind. */
#include <stdio.h>
#include <string.h>

#include "file/wrong/wrong.h"

int data[CAPACITY], found[CAPACITY];

static const wrong_case *find_case(const char *name)
{
    const wrong_case *lists[] = {view_cases, access_cases, order_cases};
    for (int list = 0; list < LENGTH(lists); list++)
        for (const wrong_case *each = lists[list]; each->name; each++)
            if (strcmp(each->name, name) == 0)
                return each;
    fail("no case is called '%s'", name);
}

static const char *class_name(int code)
{
    /* clang-format off */
#define CLASS(name) {MPI_ERR_##name, #name}
    static const struct {
        int number;
        const char *name;
    } classes[] = {
        {MPI_SUCCESS, "SUCCESS"}, CLASS(ACCESS), CLASS(ARG), CLASS(BUFFER), CLASS(COUNT), CLASS(IO),
        CLASS(NOT_SAME), CLASS(OTHER), CLASS(PENDING), CLASS(READ_ONLY), CLASS(REQUEST), CLASS(TYPE),
        CLASS(UNSUPPORTED_DATAREP),
    };
    /* clang-format on */
    for (int i = 0; i < LENGTH(classes); i++)
        if (classes[i].number == class_of(code))
            return classes[i].name;
    return "UNEXPECTED";
}

static void report(const char *name, int code)
{
    int untouched = true, classes[MAX_RANKS];
    for (int i = 0; i < CAPACITY; i++)
        untouched &= found[i] == UNREAD;
    MPI_Allreduce(MPI_IN_PLACE, &untouched, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    MPI_Gather(&(int){class_of(code)}, 1, MPI_INT, classes, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (RANK != 0)
        return;
    printf("%s", name);
    for (int rank = 0; rank < RANKS; rank++)
        printf(" %s", class_name(classes[rank]));
    printf(" %s\n", untouched ? "untouched" : "changed");
    fflush(stdout);
}

static void run_case(const wrong_case *chosen, bool twin)
{
    set_context("%s", chosen->name);
    for (int i = 0; i < CAPACITY; i++) {
        data[i] = -1000 * (RANK + 1) - i;
        found[i] = UNREAD;
    }
    put_numbers(chosen->name, CAPACITY);
    trial t = {chosen->name, open_file(chosen->name, chosen->mode), RANK, !twin, !twin && RANK == 1};
    report(chosen->name, chosen->run(&t));
    if (t.file != MPI_FILE_NULL && chosen->mode == MPI_MODE_RDWR) {
        /* The handle still works. The ints that this reads are past all that any case writes. */
        view_strided(t.file, in_turn(1));
        read_strided(t.file, AT_ALL, in_turn(1), CAPACITY / RANKS - 2, 2);
    }
    if (t.file != MPI_FILE_NULL)
        SUCCEEDS(MPI_File_close(&t.file));
}

int main(int argc, char **argv)
{
    int level = MPI_THREAD_SINGLE;
    for (int i = 1; i < argc; i++)
        if (strstr(argv[i], "threads"))
            level = MPI_THREAD_MULTIPLE;
    start_mpi(level);
    bool twin = argc > 1 && strcmp(argv[1], "--twin") == 0;
    for (int i = 1 + twin; i < argc; i++)
        run_case(find_case(argv[i]), twin);
    return MPI_Finalize();
}
