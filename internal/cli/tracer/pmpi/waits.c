/* The calls that start, end and free requests. */
#include "messages.h"

#include <string.h>

/* A call overwrites the handles of the requests that it ends, so they are copied first. */
static PER_THREAD struct {
    MPI_Request *handles;
    MPI_Status *statuses;
    int count, room;
    /* The program keeps its handles from `first` on, `stride` bytes apart. It is NULL if the call frees none. */
    const char *first;
    size_t stride;
} own;

/* Returns where the statuses should go. */
static MPI_Status *remember(int count, const MPI_Request *handles, MPI_Status *statuses, bool are_ignored)
{
    if (count >= own.room) {
        own.room = count + 1;
        own.handles = resize(own.handles, (size_t)own.room * sizeof *own.handles);
        own.statuses = resize(own.statuses, (size_t)own.room * sizeof *own.statuses);
    }
    own.count = count > 0 && handles ? count : 0;
    if (own.count > 0)
        memcpy(own.handles, handles, (size_t)count * sizeof *handles);
    own.first = NULL;
    return are_ignored ? own.statuses : statuses;
}

/* A Fortran binding may pass on a copy of the handles, which are its argument with some number. */
static void will_free(const MPI_Request *handles, int argument)
{
    own.first = fortran_call.caller ? fortran_call.arguments[argument] : (const void *)handles;
    own.stride = fortran_call.caller ? sizeof(MPI_Fint) : sizeof *handles;
}

/* Without indices, the first so many have ended. */
static void ended(struct call *call, int count, const int *indices, const MPI_Status *statuses)
{
    for (int i = 0; call->is_poll && i < own.count; i++)
        if (request_polled(call, own.handles[i]))
            break;
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++) {
        size_t index = (size_t)(indices ? indices[i] : i);
        request_done(call, own.handles[index], &statuses[i], own.first ? own.first + index * own.stride : NULL);
    }
    emit_wait(call);
}

/* Compilers warn of a pointer where the header has an array, and the other way round. */
#ifdef OPEN_MPI
#define STATUSES *statuses
#else
#define STATUSES statuses[]
#endif

#define LOOK_AT_ONE(count, requests) status = remember(count, requests, status, status == MPI_STATUS_IGNORE)
#define LOOK_AT_SOME(count) statuses = remember(count, requests, statuses, statuses == MPI_STATUSES_IGNORE)
#define THE_ONE LOOK_AT_ONE(1, requests); will_free(requests, 0)
#define ONE_OF(count) LOOK_AT_ONE(count, requests); will_free(requests, 1)
#define SOME_OF(count) LOOK_AT_SOME(count); will_free(requests, 1)
#define POLL call->is_poll = true

INTERCEPT(Wait, (MPI_Request *requests, MPI_Status *status), (requests, status), THE_ONE, ended(call, 1, NULL, status))
INTERCEPT(Test, (MPI_Request *requests, int *flag, MPI_Status *status), (requests, flag, status),
          POLL; THE_ONE, ended(call, *flag != 0, NULL, status))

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
          POLL; LOOK_AT_ONE(1, &request), ended(call, *flag != 0, NULL, status))

/* These are from MPI 4.1, and need nothing of its header. */
INTERCEPT(Request_get_status_all, (int count, const MPI_Request requests[], int *flag, MPI_Status *statuses), (count, requests, flag, statuses),
          POLL; LOOK_AT_SOME(count), ended(call, *flag ? count : 0, NULL, statuses))
INTERCEPT(Request_get_status_any, (int count, const MPI_Request requests[], int *index, int *flag, MPI_Status *status), (count, requests, index, flag, status),
          POLL; LOOK_AT_ONE(count, requests), ended(call, *flag && *index != MPI_UNDEFINED, index, status))
INTERCEPT(Request_get_status_some, (int count, const MPI_Request requests[], int *found, int indices[], MPI_Status *statuses), (count, requests, found, indices, statuses),
          POLL; LOOK_AT_SOME(count), ended(call, *found, indices, statuses))

INTERCEPT(Start, (MPI_Request *request), (request), LOCKED(request_start(call, *request)), )
INTERCEPT(Startall, (int count, MPI_Request requests[]), (count, requests), LOCKED(for (int i = 0; i < count; i++) request_start(call, requests[i])), )
INTERCEPT(Cancel, (MPI_Request *request), (request), , request_cancel(*request))
INTERCEPT(Request_free, (MPI_Request *request), (request), MPI_Request handle = *request, request_free(call, handle))
