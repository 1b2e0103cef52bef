/* Conjugate gradients for Poisson's equation in a box, cut in two. Each step exchanges a plane of 18 KiB, and has two sums. */
#include "timed.h"

enum { SIDE = 48, PLANE = SIDE * SIDE, OWN = SIDE * PLANE, STEPS = 1000, RESTART = 100 };

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < OWN; i++)
        sum += a[i] * b[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    double *b = filled(OWN), *x = filled(OWN), *r = filled(OWN), *q = filled(OWN), *p = (double *)calloc(OWN + 2 * PLANE, sizeof *p) + PLANE;
    double *edge = rank == 0 ? p + OWN - PLANE : p, *ghost = rank == 0 ? p + OWN : p - PLANE, residual = 0;
    begin_region();
    for (int step = 0; step < STEPS; step++) {
        if (step % RESTART == 0) {
            for (int i = 0; i < OWN; i++)
                x[i] = 0, p[i] = r[i] = b[i];
            residual = dot(r, r);
        }
        MPI_Sendrecv(edge, PLANE, MPI_DOUBLE, other, 0, ghost, PLANE, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < OWN; i++) {
            int column = i % SIDE, row = i / SIDE % SIDE;
            q[i] = 6 * p[i] - p[i - PLANE] - p[i + PLANE] - (column > 0) * p[i - 1] - (column < SIDE - 1) * p[i + 1] - (row > 0) * p[i - SIDE] - (row < SIDE - 1) * p[i + SIDE];
        }
        double length = residual / dot(p, q), before = residual;
        for (int i = 0; i < OWN; i++)
            x[i] += length * p[i], r[i] -= length * q[i];
        residual = dot(r, r);
        for (int i = 0; i < OWN; i++)
            p[i] = r[i] + residual / before * p[i];
    }
    return finish(residual);
}
