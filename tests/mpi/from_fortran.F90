! The seven calls from Fortran, built once for each binding: BINDING_mpif, BINDING_mpi or BINDING_f08.
! Fortran's MPI_IN_PLACE and MPI_BOTTOM are other addresses than C's, so both are used.

#ifdef BINDING_f08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

program from_fortran
#if defined(BINDING_f08)
  use mpi_f08
#elif defined(BINDING_mpi)
  use mpi
#endif
  implicit none
#ifdef BINDING_mpif
  include 'mpif.h'
#endif
  integer, parameter :: most = 16
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Datatype) :: types(most)
  integer :: rank, ranks, peer, error
  integer :: ones(most), places(most), bytes(most), transposed(most)
  integer, volatile :: sent(most), received(most)

  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
  call MPI_Comm_rank(comm, rank, error)
  call MPI_Comm_size(comm, ranks, error)
  ones = 1
  types = MPI_INTEGER
  places = [(peer, peer = 0, most - 1)]
  bytes = places * storage_size(rank) / 8
  sent = 100 * rank + places
  transposed = 100 * places + rank
  received = -1

  call alltoalls()
  call scatters()
  call reductions()
  call fortran_types()
  call bottom()
  call type_attributes()
  call MPI_Comm_free(comm, error)
  call MPI_Finalize(error)

contains

  subroutine expect(right, what)
    logical, intent(in) :: right
    character(*), intent(in) :: what
    if (.not. right .or. error /= MPI_SUCCESS) then
      print *, 'wrong result on rank', rank, 'in ', what
      error stop 1
    end if
    received = -1
  end subroutine

  subroutine expect_transposed(what)
    character(*), intent(in) :: what
    call expect(all(received(:ranks) == transposed(:ranks)), what)
  end subroutine

  subroutine alltoalls()
    call MPI_Alltoall(sent, 1, MPI_INTEGER, received, 1, MPI_INTEGER, comm, error)
    call expect_transposed('Alltoall')
    call MPI_Alltoallv(sent, ones, places, MPI_INTEGER, received, ones, places, MPI_INTEGER, comm, error)
    call expect_transposed('Alltoallv')
    call MPI_Alltoallw(sent, ones, bytes, types, received, ones, bytes, types, comm, error)
    call expect_transposed('Alltoallw')

    received = sent
    call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 1, MPI_INTEGER, comm, error)
    call expect_transposed('Alltoall in place')
    received = sent
    call MPI_Alltoallv(MPI_IN_PLACE, ones, places, MPI_DATATYPE_NULL, received, ones, places, MPI_INTEGER, &
                       comm, error)
    call expect_transposed('Alltoallv in place')
    received = sent
    call MPI_Alltoallw(MPI_IN_PLACE, ones, bytes, types, received, ones, bytes, types, comm, error)
    call expect_transposed('Alltoallw in place')
  end subroutine

  subroutine scatters()
    call MPI_Scatter(sent, 1, MPI_INTEGER, received, 1, MPI_INTEGER, 1, comm, error)
    call expect(received(1) == 100 + rank, 'Scatter')
    call MPI_Scatterv(sent, ones, places, MPI_INTEGER, received, 1, MPI_INTEGER, 1, comm, error)
    call expect(received(1) == 100 + rank, 'Scatterv')

    if (rank == 1) then
      call MPI_Scatter(sent, 1, MPI_INTEGER, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 1, comm, error)
      call MPI_Scatterv(sent, ones, places, MPI_INTEGER, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 1, comm, error)
      call expect(all(sent == 100 + places), 'the root of scatters in place')
    else
      call MPI_Scatter(sent, 1, MPI_INTEGER, received, 1, MPI_INTEGER, 1, comm, error)
      call expect(received(1) == 100 + rank, 'Scatter in place')
      call MPI_Scatterv(sent, ones, places, MPI_INTEGER, received, 1, MPI_INTEGER, 1, comm, error)
      call expect(received(1) == 100 + rank, 'Scatterv in place')
    end if
  end subroutine

  subroutine reductions()
    integer :: total
    total = sum(transposed(:ranks))
    call MPI_Reduce_scatter(sent, received, ones, MPI_INTEGER, MPI_SUM, comm, error)
    call expect(received(1) == total, 'Reduce_scatter')
    call MPI_Reduce_scatter_block(sent, received, 1, MPI_INTEGER, MPI_SUM, comm, error)
    call expect(received(1) == total, 'Reduce_scatter_block')

    received = sent
    call MPI_Reduce_scatter(MPI_IN_PLACE, received, ones, MPI_INTEGER, MPI_SUM, comm, error)
    call expect(received(1) == total .and. all(received(2:) == sent(2:)), 'Reduce_scatter in place')
    received = sent
    call MPI_Reduce_scatter_block(MPI_IN_PLACE, received, 1, MPI_INTEGER, MPI_SUM, comm, error)
    call expect(received(1) == total .and. all(received(2:) == sent(2:)), 'Reduce_scatter_block in place')
  end subroutine

  subroutine fortran_types()
    double precision :: doubles(1), pairs(2, most), best(2)
    complex :: complexes(1)
    logical :: flags(1)
    call MPI_Reduce_scatter_block(dble(sent), doubles, 1, MPI_DOUBLE_PRECISION, MPI_MAX, comm, error)
    call expect(nint(doubles(1)) == transposed(ranks), 'the maximum of DOUBLE PRECISION')
    call MPI_Reduce_scatter_block(cmplx(sent, 1), complexes, 1, MPI_COMPLEX, MPI_SUM, comm, error)
    call expect(complexes(1) == cmplx(sum(transposed(:ranks)), ranks), 'the sum of COMPLEX')
    call MPI_Reduce_scatter_block(sent /= 1, flags, 1, MPI_LOGICAL, MPI_LAND, comm, error)
    call expect(flags(1) .eqv. rank /= 1, 'the conjunction of LOGICAL')
    pairs(1, :) = abs(places - rank)
    pairs(2, :) = rank
    call MPI_Reduce_scatter_block(pairs, best, 1, MPI_2DOUBLE_PRECISION, MPI_MINLOC, comm, error)
    call expect(all(nint(best) == [0, rank]), 'the location of a minimum')
  end subroutine

  subroutine bottom()
    HANDLE(MPI_Datatype) :: from, to
    integer(MPI_ADDRESS_KIND) :: address(1)
    call MPI_Get_address(sent, address(1), error)
    call MPI_Type_create_hindexed(1, ones, address, MPI_INTEGER, from, error)
    call MPI_Get_address(received, address(1), error)
    call MPI_Type_create_hindexed(1, ones, address, MPI_INTEGER, to, error)
    call MPI_Type_commit(from, error)
    call MPI_Type_commit(to, error)
    call MPI_Alltoall(MPI_BOTTOM, 1, from, MPI_BOTTOM, 1, to, comm, error)
    call expect_transposed('Alltoall from and to MPI_BOTTOM')
    call MPI_Scatter(MPI_BOTTOM, 1, from, MPI_BOTTOM, 1, to, 1, comm, error)
    call expect(received(1) == 100 + rank, 'Scatter from and to MPI_BOTTOM')
    call MPI_Type_free(from, error)
    call MPI_Type_free(to, error)
  end subroutine

  ! The bindings set these by calls that collshim does not see.
  subroutine type_attributes()
    HANDLE(MPI_Datatype) :: pair
    integer(MPI_ADDRESS_KIND) :: attribute
    integer :: key, round
    logical :: found
    attribute = 0
    call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, key, attribute, error)
    do round = 1, 20
      call MPI_Type_contiguous(2, MPI_INTEGER, pair, error)
      call MPI_Type_commit(pair, error)
      call MPI_Type_get_attr(pair, key, attribute, found, error)
      call expect(.not. found, 'the attributes of a new type')
      call MPI_Type_set_attr(pair, key, attribute, error)
      call MPI_Type_free(pair, error)
    end do
    call MPI_Type_free_keyval(key, error)
  end subroutine

end program
