// For 2 ranks. It sends 4 messages, 96 B
#include <mpi.h>
#include <vector>

int main()
{
    int rank;
    std::vector<double> values(5, 1);
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv_replace(values.data(), 5, MPI_DOUBLE, 1 - rank, 0, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
