/* A ping-pong and a stream, as CSV for `cutthrough calibrate`. The ping-pong also times its call of send; and in
   a second round, its call of recv after a pause in which the answer could have come. */
#include "timed.h"

enum { LARGEST = 2 << 20, TIMES = 7, WINDOW = 64, STREAMED = 4 << 20 };

static char data[LARGEST];

static void send_data(int bytes) { MPI_Send(data, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD); }
static void receive_data(int bytes) { MPI_Recv(data, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

static double ping_pong(int bytes, int is_kept, double pause)
{
    if (rank == 1) {
        receive_data(bytes);
        send_data(bytes);
        return 0;
    }
    double begun = MPI_Wtime();
    send_data(bytes);
    double sent = MPI_Wtime();
    while (MPI_Wtime() < sent + pause)
        ;
    double resumed = MPI_Wtime();
    receive_data(bytes);
    double ended = MPI_Wtime();
    if (pause > 0)
        printf("recv,%d,%.9f\n", bytes, ended - resumed);
    else if (is_kept)
        printf("pingpong,%d,%.9f\nsend,%d,%.9f\n", bytes, ended - begun, bytes, sent - begun);
    return ended - begun;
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
    ping_pong(LARGEST, 0, 0);
    for (int power = 8; power <= LARGEST; power *= 2)
        for (int bytes = power; bytes <= LARGEST && bytes < 2 * power; bytes += power / 2) {
            double round_trip = 0;
            for (int i = 0; i <= (bytes < LARGEST / 8 ? 3 * TIMES : TIMES / 2); i++)
                round_trip = ping_pong(bytes, i > 0, 0);
            for (int i = 0; i < 3; i++)
                ping_pong(bytes, 1, 2 * round_trip);
            for (int i = 0; i < 3 && bytes == power; i++)
                stream(bytes);
        }
    return MPI_Finalize();
}
