/* What the programs of the ground-truth study share. Each has two ranks, and prints the seconds of its marked region. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, other;
static double began;

static inline void start(int *argc, char ***argv)
{
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
}

/* Filling it keeps page faults out of the region. */
static inline double *filled(size_t count)
{
    double *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = sin((double)(i + rank));
    return values;
}

static inline void begin_region(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    began = MPI_Wtime();
}

static inline int finish(double answer)
{
    MPI_Allreduce(MPI_IN_PLACE, &answer, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - began;
    MPI_Pcontrol(0);
    if (rank == 0)
        printf("%.6f %g\n", seconds, answer);
    return MPI_Finalize();
}
