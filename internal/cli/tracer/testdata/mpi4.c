/* Uses the newer calls that its argument names, on three ranks. A part is empty under a library that lacks its calls. */
#include "work.h"

#include <mpi.h>
#include <string.h>

#if OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#define MPI_Bcast_init MPIX_Bcast_init
#endif
#define HAS_MPI_4 (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4_1 (MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1))

#define WORLD MPI_COMM_WORLD
static int rank, out[100], in[100];

/* 10 messages of 400 B */
static void persistent(void)
{
    MPI_Request r;
    MPI_Bcast_init(out, 100, MPI_INT, 0, WORLD, MPI_INFO_NULL, &r);
    for (int i = 0; i < 5; i++) {
        MPI_Start(&r);
        MPI_Wait(&r, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&r);
}

/* 9 messages of 400 B */
static void isendrecv(void)
{
#if HAS_MPI_4
    MPI_Request r;
    int next = (rank + 1) % 3, last = (rank + 2) % 3;
    out[99] = rank;
    MPI_Isendrecv(out, 100, MPI_INT, next, 5, in, 100, MPI_INT, last, 5, WORLD, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 100, MPI_INT, next, 6, in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace(in, 100, MPI_INT, next, 7, MPI_ANY_SOURCE, 7, WORLD, &r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
    if (in[99] != next)
        MPI_Abort(WORLD, 1);
#endif
}

/* 3 messages of 400 B. Rank 1 waits for 50 ms in each loop, which is not its computing. */
static void statuses(void)
{
#if HAS_MPI_4_1
    for (int way = 0; way < 3; way++) {
        MPI_Request r;
        int found = 0, index;
        if (rank == 0) {
            work(0.05);
            MPI_Send(out, 100, MPI_INT, 1, 0, WORLD);
        } else if (rank == 1) {
            MPI_Irecv(in, 100, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &r);
            while (!found && way == 0)
                MPI_Request_get_status_all(1, &r, &found, MPI_STATUSES_IGNORE);
            while (!found && way == 1)
                MPI_Request_get_status_any(1, &r, &index, &found, MPI_STATUS_IGNORE);
            while (!found && way == 2)
                MPI_Request_get_status_some(1, &r, &found, &index, MPI_STATUSES_IGNORE);
            MPI_Wait(&r, MPI_STATUS_IGNORE);
        }
    }
#endif
}

/* 1 message of 1 MB. Rank 0 waits for 50 ms until it has left the buffer, which is not its computing. */
static void flush(void)
{
    static char buffer[2000000], data[1000000];
    void *detached;
    int size;
    if (rank == 1) {
        work(0.05);
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 0) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend(data, sizeof data, MPI_BYTE, 1, 0, WORLD);
#if HAS_MPI_4_1
        MPI_Buffer_flush();
#endif
        MPI_Buffer_detach(&detached, &size);
    }
}

/* 3 messages of 400 B, after 20 ms of computing */
static void session(void)
{
#if HAS_MPI_4
    MPI_Session session;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    work(0.02);
    MPI_Sendrecv(out, 100, MPI_INT, (rank + 1) % 3, 0, in, 100, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&all);
    MPI_Session_finalize(&session);
#endif
}

int main(int argc, char **argv)
{
    if (!strcmp(argv[1], "two_sessions"))
        session();
    if (!strcmp(argv[1], "two_sessions") || !strcmp(argv[1], "only_session")) {
        session();
        return 0;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
#define PART(name) if (!strcmp(argv[1], #name)) name()
    PART(persistent);
    PART(isendrecv);
    PART(statuses);
    PART(flush);
    PART(session);
    return MPI_Finalize();
}
