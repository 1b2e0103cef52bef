! For 2 ranks, with the binding that the preprocessor chooses. It sends 4 messages, 96 B
program ring
#if defined(F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_Comm) :: copy
#else
#if defined(MODULE)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), copy
#endif
  integer :: rank, error
  double precision :: sent(5) = 1, got(5)
  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_rank(copy, rank, error)
  call MPI_Irecv(got, 5, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, copy, requests(1), error)
  call MPI_Isend(sent, 5, MPI_DOUBLE_PRECISION, 1 - rank, 0, copy, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_DOUBLE_PRECISION, MPI_SUM, copy, error)
  if (got(1) /= 2) stop 1
  call MPI_Finalize(error)
end program
