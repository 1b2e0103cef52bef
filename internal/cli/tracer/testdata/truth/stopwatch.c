/* Preloaded into a program that does not time itself, this prints the seconds from MPI_Init to MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

static double began;

int MPI_Init(int *argc, char ***argv)
{
    int status = PMPI_Init(argc, argv);
    began = PMPI_Wtime();
    return status;
}

int MPI_Finalize(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("%.6f\n", PMPI_Wtime() - began);
    return PMPI_Finalize();
}
