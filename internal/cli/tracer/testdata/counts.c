/* For 4 ranks. Each part says what it sends with the default algorithms, and the test adds those figures up. */
#include <mpi.h>
#include <stdio.h>

static double out[256], in[256];
static int rank, next, last;
static MPI_Comm half;
#define WORLD MPI_COMM_WORLD
#ifndef THREADING
#define THREADING MPI_THREAD_SINGLE
#endif

/* 2 messages, 192 B */
static void vectors_in_halves(void)
{
    MPI_Datatype column;
    MPI_Type_vector(3, 2, 5, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    if (rank >= 2)
        MPI_Send(out, 2, column, 1, 0, half);
    else
        MPI_Recv(in, 12, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, half, MPI_STATUS_IGNORE);
    MPI_Type_free(&column);
}

/* 3 messages, 600 B */
static void wildcards(void)
{
    MPI_Request r[3];
    int which;
    if (rank > 0) {
        MPI_Send(out, 100 * rank, MPI_BYTE, 0, rank, WORLD);
        return;
    }
    for (int i = 0; i < 3; i++)
        MPI_Irecv(in + 64 * i, 512, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &r[i]);
    for (int i = 0; i < 4; i++)
        MPI_Waitany(3, r, &which, MPI_STATUS_IGNORE);
}

/* 20 messages, 224 B: 8 of them are the barrier's */
static void modes(void)
{
    static char buffer[4096];
    MPI_Request r[3];
    MPI_Status statuses[3];
    MPI_Buffer_attach(buffer, sizeof buffer);
    for (int i = 0; i < 3; i++)
        MPI_Irecv(in + 8 * i, 8, MPI_DOUBLE, last, 10 + i, WORLD, &r[i]);
    MPI_Barrier(WORLD);
    MPI_Ssend(out, 1, MPI_DOUBLE, next, 10, WORLD);
    MPI_Bsend(out, 2, MPI_DOUBLE, next, 11, WORLD);
    MPI_Rsend(out, 4, MPI_DOUBLE, next, 12, WORLD);
    for (int done = 0; !done;)
        MPI_Testall(3, r, &done, statuses);
}

/* 20 messages, 800 B */
static void persistent(void)
{
    MPI_Request r[2];
    MPI_Status statuses[2];
    MPI_Recv_init(in, 5, MPI_DOUBLE, MPI_ANY_SOURCE, 20, WORLD, &r[0]);
    MPI_Send_init(out, 5, MPI_DOUBLE, next, 20, WORLD, &r[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, r);
        for (int left = 2, found, which[2]; left > 0; left -= found)
            MPI_Waitsome(2, r, &found, which, statuses);
    }
    MPI_Waitall(2, r, statuses);
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
}

/* 10 messages, 112 B: 2 of 24 B, and 8 of 8 B */
static void grid(void)
{
    MPI_Comm square;
    int from, to;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 1, &square);
    MPI_Cart_shift(square, 0, 1, &from, &to);
    MPI_Sendrecv(out, 3, MPI_DOUBLE, to, 0, in, 3, MPI_DOUBLE, from, 0, square, MPI_STATUS_IGNORE);
    MPI_Neighbor_alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, square);
    MPI_Comm_free(&square);
}

/* 3 messages, 12 B */
static void probes(void)
{
    MPI_Request r;
    MPI_Message message;
    for (int i = 0; rank == 0 && i < 3; i++) {
        MPI_Isend(out, 1, MPI_INT, 1, 30, WORLD, &r);
        MPI_Request_free(&r);
    }
    if (rank != 1)
        return;
    MPI_Probe(MPI_ANY_SOURCE, 30, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_INT, 0, 30, WORLD, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Iprobe(0, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_INT, 0, 30, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 30, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_INT, 2, 31, WORLD, &r);
    MPI_Cancel(&r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
}

/* 7 messages, 28 B. Sends that end at once may share a handle, and a wait for the wrong one deadlocks a rendezvous. */
static void waits_out_of_order(void)
{
    MPI_Request r[3];
    MPI_Status status;
    if (rank == 0) {
        for (int tag = 50; tag < 53; tag++)
            MPI_Isend(out, 1, MPI_INT, 1, tag, WORLD, &r[tag - 50]);
        MPI_Wait(&r[1], MPI_STATUS_IGNORE);
        MPI_Request_free(&r[2]);
        MPI_Send(out, 1, MPI_INT, 1, 53, WORLD);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    }
    for (int i = 1; rank == 1 && i <= 4; i++)
        MPI_Recv(in, 1, MPI_INT, 0, 50 + i % 4, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 3; i++)
        MPI_Irecv(in + i, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[i]);
    MPI_Wait(&r[0], &status);
    int source = status.MPI_SOURCE, tag = status.MPI_TAG;
    for (int i = 1; i < 3; i++)
        if (MPI_Wait(&r[i], &status) || status.MPI_SOURCE != source || status.MPI_TAG != tag || r[i] != MPI_REQUEST_NULL)
            MPI_Abort(WORLD, 1);
    /* A message that is set aside is not the next receive's. */
    MPI_Message message;
    if (rank == 2) {
        MPI_Send(out, 1, MPI_INT, 3, 54, WORLD);
        MPI_Recv(in, 1, MPI_INT, 3, 55, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(out, 1, MPI_INT, 3, 54, WORLD);
    } else if (rank == 3) {
        MPI_Mprobe(2, 54, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Irecv(in + 1, 1, MPI_INT, 2, 54, WORLD, &r[0]);
        MPI_Imrecv(in, 1, MPI_INT, &message, &r[1]);
        MPI_Wait(&r[1], MPI_STATUS_IGNORE);
        MPI_Send(out, 1, MPI_INT, 2, 55, WORLD);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    }
}

static void collectives(void)
{
    const int counts[] = {1, 2, 3, 4}, own[] = {rank + 1, rank + 1, rank + 1, rank + 1}, offsets[] = {0, 4, 8, 12};
    MPI_Request r;
    MPI_Ibcast(in + 128, 1000, MPI_BYTE, 3, WORLD, &r);                               /* 3 messages, 3000 B */
    MPI_Allreduce(MPI_IN_PLACE, in, 10, MPI_DOUBLE, MPI_SUM, half);                   /* 4 messages, 320 B */
    MPI_Reduce(out, in, 1, MPI_DOUBLE, MPI_SUM, 1, half);                             /* 2 messages, 16 B */
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, WORLD);   /* 12 messages, 120 B */
    MPI_Gatherv(out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT, 1, WORLD);      /* 3 messages, 32 B */
    MPI_Scatterv(out, counts, offsets, MPI_INT, in, rank + 1, MPI_INT, 2, WORLD);     /* 3 messages, 28 B */
    MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT, WORLD);      /* 12 messages, 120 B */
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);                     /* 12 messages, 120 B */
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);          /* 12 messages, 96 B */
}

/* 4 messages, 16 B */
static void across_halves(void)
{
    MPI_Comm across;
    MPI_Intercomm_create(half, 0, WORLD, 3 - rank % 2, 40, &across);
    MPI_Sendrecv_replace(in, 1, MPI_INT, 1 - rank / 2, 0, MPI_ANY_SOURCE, 0, across, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, THREADING, &provided);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 4;
    last = (rank + 3) % 4;
    vectors_in_halves();
    wildcards();
    modes();
    persistent();
    grid();
    probes();
    waits_out_of_order();
    collectives();
    across_halves();
    if (rank == 0)
        puts("all sent");
    return MPI_Finalize();
}
