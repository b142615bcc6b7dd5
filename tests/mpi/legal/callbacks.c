/* Collectives inside the program's attribute callbacks, as libraries with an inner communicator make them. */
#include <stdio.h>
#include <stdlib.h>

#include "legal/legal.h"

static int copies, deletions;

static MPI_Comm *new_inner(MPI_Comm parent)
{
    MPI_Comm *inner = allocate(1, sizeof *inner);
    MPI_Comm_dup(parent, inner);
    exercise_all(*inner, FEW);
    return inner;
}

static int copy_inner(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)extra;
    *(MPI_Comm **)copy = new_inner(*(MPI_Comm *)value);
    *keep = 1;
    copies++;
    return MPI_SUCCESS;
}

static int delete_inner(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)key, (void)extra;
    exercise_all(comm, FEW + 1);
    exercise_all(MPI_COMM_WORLD, FEW + 2);
    exercise_all(*(MPI_Comm *)value, MANY);
    MPI_Comm_free(value);
    free(value);
    deletions++;
    return MPI_SUCCESS;
}

static void attach_inner(MPI_Comm comm, MPI_Comm_copy_attr_function *on_copy,
                         MPI_Comm_delete_attr_function *on_delete)
{
    int key;
    copies = deletions = 0;
    MPI_Comm_create_keyval(on_copy, on_delete, &key, NULL);
    MPI_Comm_set_attr(comm, key, new_inner(MPI_COMM_WORLD));
    MPI_Comm_free_keyval(&key);
}

void callback_at_free(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    attach_inner(comm, copy_inner, delete_inner);
    exercise_all(comm, MANY);
    MPI_Comm_free(&comm);
    EXPECT(copies == 0 && deletions == 1);
}

void callback_at_dup(void)
{
    MPI_Comm comm, duplicate;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    attach_inner(comm, copy_inner, delete_inner);
    MPI_Comm_dup(comm, &duplicate);
    exercise_all(duplicate, FEW);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&duplicate);
    EXPECT(copies == 1 && deletions == 2);
}

static int delete_at_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    delete_inner(comm, key, value, extra);
    MPI_Comm *late = new_inner(MPI_COMM_WORLD);
    MPI_Comm_free(late);
    free(late);
    if (RANK == 0)
        puts("called back at finalize");
    return MPI_SUCCESS;
}

void callback_at_finalize(void)
{
    attach_inner(MPI_COMM_SELF, MPI_COMM_NULL_COPY_FN, delete_at_finalize);
}
