/* Makes each kind of call that single_copy serves twice, on a communicator of its own, and verifies the
 * results. With an argument, the kernel forbids rank 1 to read other processes. Prints whether rank 1 could.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/support.h"

enum { RANKS = 3, COUNT = 100000 };
typedef enum { ALLTOALL, SCATTER, BCAST, GATHER, ALLGATHER, KINDS } kind;

static int sent[RANKS][COUNT], received[RANKS][COUNT];

static void forbid_reading(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static bool can_read_rank_0(void)
{
    MPI_Aint there[] = {getpid(), (MPI_Aint)sent};
    MPI_Request request;
    MPI_Ibcast(there, 2, MPI_AINT, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    int word;
    const struct iovec local = {&word, sizeof word}, remote = {(void *)there[1], sizeof word};
    return process_vm_readv((pid_t)there[0], &local, 1, &remote, 1, 0) == sizeof word;
}

static int value(int round, int sender, int block, int index)
{
    return ((round * RANKS + sender) * RANKS + block) * COUNT + index;
}

static void call_and_verify(kind what, int round, int rank, MPI_Comm comm)
{
    const int root = what == GATHER ? 1 : 0;
    for (int block = 0; block < RANKS; block++)
        for (int index = 0; index < COUNT; index++)
            received[block][index] = sent[block][index] = value(round, rank, block, index);
    if (what == ALLTOALL)
        MPI_Alltoall(sent, COUNT, MPI_INT, received, COUNT, MPI_INT, comm);
    else if (what == SCATTER)
        MPI_Scatter(sent, COUNT, MPI_INT, received, COUNT, MPI_INT, root, comm);
    else if (what == BCAST)
        MPI_Bcast(received, COUNT, MPI_INT, root, comm);
    else if (what == GATHER)
        MPI_Gather(sent, COUNT, MPI_INT, received, COUNT, MPI_INT, root, comm);
    else
        MPI_Allgather(sent, COUNT, MPI_INT, received, COUNT, MPI_INT, comm);
    const int senders = what == SCATTER || what == BCAST ? 1 : what == GATHER && rank != root ? 0 : RANKS;
    for (int sender = 0; sender < senders; sender++)
        for (int index = 0; index < COUNT; index++)
            EXPECT(received[sender][index] == value(round, sender, what <= SCATTER ? rank : 0, index));
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0); /* for Yama */
    if (count > 1 && rank == 1)
        forbid_reading();
    if (can_read_rank_0() && rank == 1)
        puts("can read");
    for (kind what = 0; what < KINDS; what++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        for (int round = 0; round < 2; round++)
            call_and_verify(what, round, rank, comm);
        MPI_Comm_free(&comm);
    }
    return MPI_Finalize();
}
