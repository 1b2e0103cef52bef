/* Prints how often a request to send, which follows a message's data in a socket, is read along with that data. If it is,
   MPI_Irecv replies at once, and the second message travels during the pause that follows. Otherwise it waits for MPI_Wait. */
#include "timed.h"

enum { SMALLEST = 66000, LARGEST = 86000, TIMES = 300 };

static char data[LARGEST];

int main(int argc, char **argv)
{
    int read_along = 0;
    start(&argc, &argv);
    for (int i = 0; i < TIMES; i++) {
        int first = SMALLEST + rand() % (LARGEST - SMALLEST);
        MPI_Request second;
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0) {
            MPI_Send(data, first, MPI_BYTE, other, 0, MPI_COMM_WORLD);
            MPI_Send(data, SMALLEST, MPI_BYTE, other, 0, MPI_COMM_WORLD);
            continue;
        }
        double begun = MPI_Wtime();
        MPI_Recv(data, first, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        double received = MPI_Wtime(), transfer = (received - begun) * SMALLEST / first;
        MPI_Irecv(data, SMALLEST, MPI_BYTE, other, 0, MPI_COMM_WORLD, &second);
        while (MPI_Wtime() < received + 2 * transfer)
            ;
        double resumed = MPI_Wtime();
        MPI_Wait(&second, MPI_STATUS_IGNORE);
        read_along += MPI_Wtime() - resumed < transfer / 2;
    }
    if (rank == 1)
        printf("%.2f\n", (double)read_along / TIMES);
    return MPI_Finalize();
}
