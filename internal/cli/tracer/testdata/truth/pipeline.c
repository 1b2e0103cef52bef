/* Two filters in a row. The first rank hands each block of 128 KiB to the second with a blocking send. The second
   filter has as many taps as the first, or as many as the argument says. */
#include "timed.h"

enum { SAMPLES = 16384, TAPS = 200, BLOCKS = 300 };

static void filter(const double *taps, int count, const double *in, double *out)
{
    for (int i = 0; i < SAMPLES; i++) {
        double sum = 0;
        for (int k = 0; k < count; k++)
            sum += taps[k] * in[i + k];
        out[i] = sum;
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    double *taps = filled(TAPS), *in = filled(SAMPLES + TAPS), *out = filled(SAMPLES), sum = 0;
    begin_region();
    for (int block = 0; block < BLOCKS; block++) {
        if (rank == 1)
            MPI_Recv(in, SAMPLES, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        filter(taps, rank == 1 && argc > 1 ? atoi(argv[1]) : TAPS, in, out);
        if (rank == 0)
            MPI_Send(out, SAMPLES, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
        sum += out[block];
    }
    return finish(sum);
}
