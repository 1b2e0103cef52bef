/* Gauss-Seidel sweeps of a reaction that diffuses on a periodic grid, cut into two strips.
   Each step exchanges two rows of 32 KiB. */
#include "timed.h"

enum { WIDTH = 4096, ROWS = 48, STEPS = 400 };

int main(int argc, char **argv)
{
    start(&argc, &argv);
    double(*u)[WIDTH] = (void *)filled((ROWS + 2) * WIDTH);
    begin_region();
    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[4];
        MPI_Irecv(u[0], WIDTH, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(u[ROWS + 1], WIDTH, MPI_DOUBLE, other, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(u[ROWS], WIDTH, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(u[1], WIDTH, MPI_DOUBLE, other, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int i = 1; i <= ROWS; i++)
            for (int j = 1; j < WIDTH - 1; j++)
                u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + 1) / (4 + u[i][j] * u[i][j]);
    }
    return finish(u[1][1]);
}
