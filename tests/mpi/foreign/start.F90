! Built with another MPI than collshim's.
program start
    use mpi_f08
    implicit none
    call MPI_Init()
    print *, 'started'
    call MPI_Finalize()
end program
