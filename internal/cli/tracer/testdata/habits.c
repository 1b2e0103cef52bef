/* Does what its argument names, on any number of ranks. */
#include "work.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
static int rank, ranks, value;

/* Each rank computes for 40 ms, and sleeps for 20 ms. A token goes round in the meantime, and is awaited by waiting and by polling in turn. */
static void relay(void)
{
    for (int lap = 0; lap < 4; lap++) {
        MPI_Request r;
        int from = rank > 0 ? rank - 1 : MPI_PROC_NULL, done = 0;
        MPI_Irecv(&value, 1, MPI_INT, from, 0, WORLD, &r);
        while (lap % 2 && !done)
            MPI_Test(&r, &done, MPI_STATUS_IGNORE);
        MPI_Wait(&r, MPI_STATUS_IGNORE);
        work(0.01);
        usleep(5000);
        MPI_Send(&value, 1, MPI_INT, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, 0, WORLD);
        MPI_Barrier(WORLD);
    }
}

/* A rank computes for 20 ms in small pieces, and tests all its requests after each. */
static void overlap(void)
{
    enum { NEIGHBOURS = 26 };
    MPI_Request r[NEIGHBOURS], alone;
    int in[NEIGHBOURS], done;
    MPI_Ibarrier(MPI_COMM_SELF, &alone);
    for (int i = 0; i < NEIGHBOURS; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, rank, 0, WORLD, &r[i]);
    for (double end = cpu() + 0.02; cpu() < end; work(80e-6))
        for (int i = 0; i < NEIGHBOURS; i++)
            MPI_Test(&r[i], &done, MPI_STATUS_IGNORE);
    /* This one succeeds, and so ends the loop of polls. */
    MPI_Test(&alone, &done, MPI_STATUS_IGNORE);
    for (int i = 0; i < NEIGHBOURS; i++)
        MPI_Send(&value, 1, MPI_INT, rank, 0, WORLD);
    MPI_Waitall(NEIGHBOURS, r, (MPI_Status[NEIGHBOURS]){0});
}

/* The second receive has the handle of the first, whose wait fails. Then 40 ms of computing follow one another. */
static void fail(void)
{
    MPI_Request r;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int tag = 0; tag < 2; tag++) {
        if (rank == 1)
            MPI_Irecv(&value, 1, MPI_INT, 0, tag, WORLD, &r);
        MPI_Barrier(WORLD);
        if (rank == 1) {
            MPI_Wait(&r, MPI_STATUS_IGNORE);
            work(0.02 * tag);
        } else {
            work(0.02 * tag);
            MPI_Send((int[]){0, 0}, 2 - tag, MPI_INT, 1, tag, WORLD);
        }
    }
}

static void phases(void)
{
    for (int phase = 0; phase < 4; phase++) {
        if (phase > 0)
            MPI_Pcontrol(phase % 3);
        work(0.01);
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    }
}

static void one_sided(void)
{
    MPI_Win window;
    int *cell;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, WORLD, &cell, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File file;
    MPI_File_open(WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Prints the CPU time of writing a file, which is all of the program's computing. */
static void write_file(void)
{
    static char block[1 << 20];
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    double start = cpu();
    for (int i = 0; i < 100; i++)
        MPI_File_write_at(file, 0, block, sizeof block, MPI_BYTE, MPI_STATUS_IGNORE);
    printf("%g\n", cpu() - start);
    MPI_File_close(&file);
}

static void *help(void *calls_mpi)
{
    if (calls_mpi)
        MPI_Ssend(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, WORLD);
    else
        work(0.03);
    return NULL;
}

static void threads(void)
{
    pthread_t silent, sender;
    pthread_create(&silent, NULL, help, NULL);
    work(0.03);
    pthread_create(&sender, NULL, help, &rank);
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    pthread_join(silent, NULL);
    pthread_join(sender, NULL);
}

static void die(void)
{
    for (int i = 0; i < 10; i++)
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    MPI_Barrier(WORLD);
    if (rank == 0)
        raise(SIGKILL);
    MPI_Barrier(WORLD);
}

/* A limit on the size of files stands for a full disk. */
static void fill_disk(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
    for (int i = 0; i < 200000; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void hang(void)
{
    MPI_Barrier(WORLD);
    if (rank == 0 && write(STDOUT_FILENO, "hanging\n", 8) < 0)
        return;
    sleep(60);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
#define HABIT(name) if (!strcmp(argv[1], #name)) name()
    HABIT(relay);
    HABIT(overlap);
    HABIT(fail);
    HABIT(phases);
    HABIT(one_sided);
    HABIT(write_file);
    HABIT(threads);
    HABIT(die);
    HABIT(fill_disk);
    HABIT(hang);
    MPI_Finalize();
    return atoi(argv[1]);
}
