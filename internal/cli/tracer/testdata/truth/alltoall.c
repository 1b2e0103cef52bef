/* Transforms of the rows of a matrix, with a transposition between them. Each sends a block of 512 KiB. */
#include "timed.h"

enum { ORDER = 512, HALF = ORDER / 2, TERMS = 24, STEPS = 50 };

int main(int argc, char **argv)
{
    start(&argc, &argv);
    double(*rows)[ORDER] = (void *)filled(HALF * ORDER), (*out)[HALF] = (void *)filled(HALF * ORDER), (*in)[HALF] = (void *)filled(HALF * ORDER);
    begin_region();
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < HALF; i++)
            for (int j = 0; j < ORDER; j++) {
                double sum = 0;
                for (int k = 1; k <= TERMS; k++)
                    sum += sqrt(k + fabs(rows[i][(j + k) % ORDER])) / k;
                out[j][i] = sum / TERMS;
            }
        MPI_Alltoall(out, HALF * HALF, MPI_DOUBLE, in, HALF * HALF, MPI_DOUBLE, MPI_COMM_WORLD);
        for (int i = 0; i < HALF; i++)
            for (int j = 0; j < ORDER; j++)
                rows[i][j] = in[j / HALF * HALF + i][j % HALF];
    }
    return finish(rows[0][0]);
}
