! Rank 1 gets a small message, and tests for it between 20 pieces of computing that take 100 ms in all.
program overlap
  use mpi
  implicit none
  integer :: rank, error, i, requests(2), data(250)
  logical :: done
  double precision :: start, now
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) then
    call MPI_Send(data, 250, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  else
    requests = MPI_REQUEST_NULL
    done = .false.
    call MPI_Irecv(data, 250, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(2), error)
    do i = 1, 20
      call cpu_time(start)
      now = start
      do while (now < start + 0.005)
        call cpu_time(now)
      end do
      if (.not. done) call MPI_Test(requests(2), done, MPI_STATUS_IGNORE, error)
    end do
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end if
  call MPI_Finalize(error)
end program
