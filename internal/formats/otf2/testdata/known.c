/* For 4 ranks. The comments count messages and bytes over all of them. An argument adds an MPI_Sendrecv. */
#include <mpi.h>

int main(int argc, char **argv)
{
    static char out[4000], in[4000];
    int rank, member;
    MPI_Comm world = MPI_COMM_WORLD, pair;
    MPI_Request requests[4];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    int next = (rank + 1) % 4, previous = (rank + 3) % 4;

    /* 2 of 100 B, from 2 to 0 and from 3 to 1. */
    MPI_Comm_split(world, rank % 2, -rank, &pair);
    MPI_Comm_rank(pair, &member);
    if (member == 0)
        MPI_Ssend(out, 100, MPI_CHAR, 1, 7, pair);
    else
        MPI_Recv(in, 4000, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, pair, MPI_STATUS_IGNORE);
    MPI_Send(out, 1, MPI_CHAR, MPI_PROC_NULL, 0, world);

    /* 12 of 1000 B to the next rank, and 12 of 10 B to the previous. */
    for (int step = 0; step < 3; step++) {
        MPI_Irecv(in, 1000, MPI_CHAR, previous, 1, world, &requests[0]);
        MPI_Irecv(in + 1000, 10, MPI_CHAR, next, 2, world, &requests[1]);
        MPI_Isend(out, 1000, MPI_CHAR, next, 1, world, &requests[2]);
        MPI_Isend(out, 10, MPI_CHAR, previous, 2, world, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    }

    /* 2 of 64 B, 3 of 20, 30 and 40 B, and twice 12 of 5 B. */
    int counts[] = {10, 20, 30, 40}, starts[] = {0, 100, 200, 300};
    MPI_Bcast(out, 64, MPI_CHAR, 1, pair);
    MPI_Scatterv(out, counts, starts, MPI_CHAR, in, counts[rank], MPI_CHAR, 0, world);
    MPI_Alltoall(out, 5, MPI_CHAR, in, 5, MPI_CHAR, world);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_CHAR, in, 5, MPI_CHAR, world);

    /* EZTrace has no sizes for these. */
    MPI_Ibarrier(world, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    if (argc > 1)
        MPI_Sendrecv(out, 1, MPI_CHAR, next, 0, in, 1, MPI_CHAR, previous, 0, world, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
