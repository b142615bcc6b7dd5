! With counts of MPI_COUNT_KIND, mpi_f08 takes the _c form. Rank 0 passes default integers. On 2 ranks.
program large_fortran
    use mpi_f08
    implicit none
    integer :: rank, sent(4), received(4), pair(2)
    integer(kind=MPI_COUNT_KIND) :: counts(2) = [2, 2]
    integer(kind=MPI_ADDRESS_KIND) :: places(2) = [2, 0]

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    sent = 10 * rank + [1, 2, 3, 4]
    if (rank == 0) then
        call MPI_Alltoallv(sent, [2, 2], [2, 0], MPI_INTEGER, received, [2, 2], [2, 0], MPI_INTEGER, MPI_COMM_WORLD)
    else
        call MPI_Alltoallv(sent, counts, places, MPI_INTEGER, received, counts, places, MPI_INTEGER, MPI_COMM_WORLD)
    end if
    if (any(received /= [13, 14, 3, 4] - 2 * rank)) error stop 'MPI_Alltoallv'
    call MPI_Reduce_scatter_block(sent, pair, counts(1), MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    if (any(pair /= [12, 14] + 4 * rank)) error stop 'MPI_Reduce_scatter_block'
    call MPI_Finalize()
end program
