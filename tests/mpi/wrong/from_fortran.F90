! Mistakes from Fortran, built once for each of BINDING_mpi and BINDING_f08. With an argument, their twins.
! Rank 0 prints whether each call failed.
program wrong
#ifdef BINDING_f08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  integer :: rank, error, sent(16), received(16)
  logical :: odd

  call MPI_Init(error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  odd = rank == 1 .and. command_argument_count() == 0
  sent = rank
  call other_count()
  call real_for_integer()
  call one_rank_in_place()
  call other_operation()
  call other_root()
  call found_in_wait()
  call MPI_Finalize(error)

contains

  subroutine report()
    if (error /= MPI_SUCCESS .and. any(received /= -1)) error stop 'a refused call changed the buffer'
    if (rank == 0) print '(a)', trim(merge('passed ', 'refused', error == MPI_SUCCESS))
  end subroutine

  subroutine other_count()
    received = -1
    call MPI_Scatter(sent, 2, MPI_INTEGER, received, merge(3, 2, odd), MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    call report()
  end subroutine

  subroutine real_for_integer()
    received = -1
    call MPI_Alltoall(sent, 2, MPI_INTEGER, received, 2, merge(MPI_REAL, MPI_INTEGER, odd), MPI_COMM_WORLD, error)
    call report()
  end subroutine

  subroutine one_rank_in_place()
    received = -1
    if (odd) then
      call MPI_Alltoall(MPI_IN_PLACE, 2, MPI_INTEGER, received, 2, MPI_INTEGER, MPI_COMM_WORLD, error)
    else
      call MPI_Alltoall(sent, 2, MPI_INTEGER, received, 2, MPI_INTEGER, MPI_COMM_WORLD, error)
    end if
    call report()
  end subroutine

  subroutine other_operation()
    received = -1
    call MPI_Reduce_scatter_block(sent, received, 2, MPI_INTEGER, merge(MPI_MAX, MPI_SUM, odd), MPI_COMM_WORLD, error)
    call report()
  end subroutine

  subroutine other_root()
    received = -1
    call MPI_Bcast(received, 2, MPI_INTEGER, merge(1, 0, odd), MPI_COMM_WORLD, error)
    call report()
  end subroutine

  subroutine found_in_wait()
#ifdef BINDING_f08
    type(MPI_Request) :: request
#else
    integer :: request
#endif
    call MPI_Iallreduce(MPI_IN_PLACE, sent, 2, merge(MPI_REAL, MPI_INTEGER, odd), MPI_MAX, MPI_COMM_WORLD, request, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call report()
  end subroutine

end program
