/* The calls that complete the program's requests, while some are watched. Each has the contract of its MPI
 * call, and holds a request back until its verdict is in. Meanwhile it goes on testing the others: ROMIO's
 * requests advance only when they are tested, and a peer may wait for one before it starts the checked call.
 */
#ifndef CS_CORE_NONBLOCKING_COMPLETION_H
#define CS_CORE_NONBLOCKING_COMPLETION_H

#include <mpi.h>

int cs_complete_wait(MPI_Request *request, MPI_Status *status);
int cs_complete_waitall(int count, MPI_Request *requests, MPI_Status *statuses);
int cs_complete_waitany(int count, MPI_Request *requests, int *index, MPI_Status *status);
int cs_complete_waitsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses);

int cs_complete_test(MPI_Request *request, int *flag, MPI_Status *status);
int cs_complete_testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses);
int cs_complete_testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status);
int cs_complete_testsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses);

/* For a call on several requests that fails on one. Returns MPI_ERR_IN_STATUS. */
int cs_error_in_status(MPI_Status *statuses, int index, int error);

#endif
