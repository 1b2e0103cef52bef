/* The calls that start, end and free requests. A test that succeeds is a wait for what it found. */
#include "messages.h"

#include <string.h>

/* A call overwrites the handles of the requests that it ends, so they are copied first. */
static PER_THREAD struct {
    MPI_Request *handles;
    MPI_Status *statuses;
    int room;
} own;

/* Returns where the statuses should go. */
static MPI_Status *remember(int count, const MPI_Request *handles, MPI_Status *statuses, bool are_ignored)
{
    if (count >= own.room) {
        own.room = count + 1;
        own.handles = resize(own.handles, (size_t)own.room * sizeof *own.handles);
        own.statuses = resize(own.statuses, (size_t)own.room * sizeof *own.statuses);
    }
    if (count > 0 && handles)
        memcpy(own.handles, handles, (size_t)count * sizeof *handles);
    return are_ignored ? own.statuses : statuses;
}

/* Without indices, the first so many have ended. */
static void ended(struct call *call, int count, const int *indices, const MPI_Status *statuses)
{
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++)
        request_done(call, own.handles[indices ? indices[i] : i], &statuses[i], true);
    emit_wait(call);
}

/* Compilers warn of a pointer where the header has an array, and the other way round. */
#ifdef OPEN_MPI
#define STATUSES *statuses
#else
#define STATUSES statuses[]
#endif

#define ONE_OF(count) status = remember(count, requests, status, status == MPI_STATUS_IGNORE)
#define SOME_OF(count) statuses = remember(count, requests, statuses, statuses == MPI_STATUSES_IGNORE)
#define POLL call->is_poll = true

INTERCEPT(Wait, (MPI_Request *requests, MPI_Status *status), (requests, status), ONE_OF(1), ended(call, 1, NULL, status))
INTERCEPT(Test, (MPI_Request *requests, int *flag, MPI_Status *status), (requests, flag, status),
          POLL; ONE_OF(1), ended(call, *flag != 0, NULL, status))

INTERCEPT(Waitall, (int count, MPI_Request requests[], MPI_Status STATUSES), (count, requests, statuses),
          SOME_OF(count), ended(call, count, NULL, statuses))
INTERCEPT(Testall, (int count, MPI_Request requests[], int *flag, MPI_Status STATUSES), (count, requests, flag, statuses),
          POLL; SOME_OF(count), ended(call, *flag ? count : 0, NULL, statuses))

INTERCEPT(Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status), (count, requests, index, status),
          ONE_OF(count), ended(call, *index != MPI_UNDEFINED, index, status))
INTERCEPT(Testany, (int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status), (count, requests, index, flag, status),
          POLL; ONE_OF(count), ended(call, *flag && *index != MPI_UNDEFINED, index, status))

INTERCEPT(Waitsome, (int count, MPI_Request requests[], int *found, int indices[], MPI_Status STATUSES), (count, requests, found, indices, statuses),
          SOME_OF(count), ended(call, *found, indices, statuses))
INTERCEPT(Testsome, (int count, MPI_Request requests[], int *found, int indices[], MPI_Status STATUSES), (count, requests, found, indices, statuses),
          POLL; SOME_OF(count), ended(call, *found, indices, statuses))

INTERCEPT(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status), (request, flag, status),
          POLL; KEEP_STATUS, if (*flag) request_done(call, request, status, false); emit_wait(call))

INTERCEPT(Start, (MPI_Request *request), (request), LOCKED(request_start(call, *request)), )
INTERCEPT(Startall, (int count, MPI_Request requests[]), (count, requests), LOCKED(for (int i = 0; i < count; i++) request_start(call, requests[i])), )
INTERCEPT(Cancel, (MPI_Request *request), (request), , request_cancel(*request))
INTERCEPT(Request_free, (MPI_Request *request), (request), MPI_Request handle = *request, request_free(call, handle))
