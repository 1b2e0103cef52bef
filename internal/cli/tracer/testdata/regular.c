/* A ring of small messages, for so many steps of 4 calls. Rank 0 prints the seconds that they took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    double out[16] = {0}, in[16], sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    for (int step = atoi(argv[1]); step > 0; step--) {
        MPI_Request r[2];
        MPI_Status statuses[2];
        MPI_Irecv(in, 16, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &r[0]);
        MPI_Isend(out, 16, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &r[1]);
        MPI_Waitall(2, r, statuses);
        MPI_Allreduce(in, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.9f\n", MPI_Wtime() - began);
    return MPI_Finalize();
}
