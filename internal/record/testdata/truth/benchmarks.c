/* A ping-pong and a stream, as CSV for `cutthrough calibrate`. The ping-pong also times its first call of send. */
#include "timed.h"

enum { LARGEST = 2 << 20, TIMES = 7, WINDOW = 64, STREAMED = 4 << 20 };

static char data[LARGEST];

static void send_data(int bytes) { MPI_Send(data, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD); }
static void receive_data(int bytes) { MPI_Recv(data, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

static void ping_pong(int bytes, int is_kept)
{
    if (rank == 1) {
        receive_data(bytes);
        send_data(bytes);
        return;
    }
    double begun = MPI_Wtime();
    send_data(bytes);
    double sent = MPI_Wtime();
    receive_data(bytes);
    double ended = MPI_Wtime();
    if (is_kept)
        printf("pingpong,%d,%.9f\nsend,%d,%.9f\n", bytes, ended - begun, bytes, sent - begun);
}

static void stream(int bytes)
{
    int count = bytes > STREAMED / WINDOW ? STREAMED / bytes : WINDOW;
    double begun = MPI_Wtime();
    for (int i = 0; i < count; i++)
        (rank == 0 ? send_data : receive_data)(bytes);
    (rank == 0 ? receive_data : send_data)(0);
    if (rank == 0)
        printf("stream,%d,%.9f\n", bytes, (MPI_Wtime() - begun) / count);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (rank == 0)
        puts("call,bytes,seconds");
    ping_pong(LARGEST, 0);
    for (int power = 8; power <= LARGEST; power *= 2)
        for (int bytes = power; bytes <= LARGEST && bytes < 2 * power; bytes += power / 2) {
            for (int i = 0; i <= (bytes < LARGEST / 8 ? 3 * TIMES : TIMES / 2); i++)
                ping_pong(bytes, i > 0);
            for (int i = 0; i < 3 && bytes == power; i++)
                stream(bytes);
        }
    return MPI_Finalize();
}
