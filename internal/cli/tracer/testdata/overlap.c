/* Rank 1 gets a small message, and computes for 100 ms in 20 pieces. The argument says how it tests for the message. */
#include "work.h"

#include <mpi.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { PIECES = 20, BYTES = 1000 };

int main(int argc, char **argv)
{
    static char data[BYTES];
    int rank, done = 0;
    MPI_Request r;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#define IS(way) (!strcmp(argv[1], way))
    if (rank == 0) {
        if (IS("spin") || IS("nap") || IS("device"))
            work(0.03);
        MPI_Send(data, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        return MPI_Finalize();
    }
    if (IS("persistent")) {
        MPI_Recv_init(data, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &r);
        MPI_Start(&r);
    } else {
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &r);
    }
    while (IS("spin") && !done)
        MPI_Test(&r, &done, &status);
    while (IS("nap") && !done) {
        MPI_Test(&r, &done, &status);
        usleep(1000);
    }
    for (int i = 0; i < PIECES; i++) {
        if (IS("device"))
            poll(NULL, 0, 100 / PIECES);
        else
            work(0.1 / PIECES);
        if (IS("always") || IS("no_wait") || IS("persistent") || IS("device"))
            MPI_Test(&r, &done, &status);
        else if (IS("status"))
            MPI_Request_get_status(r, &done, &status);
        else if (!done)
            MPI_Testall(1, &r, &done, &status);
    }
    if (!done || !IS("no_wait"))
        MPI_Waitall(1, &r, &status);
    return MPI_Finalize();
}
