/* Probes, and the messages that matching ones set aside. */
#include "messages.h"

#include <stdlib.h>

/* Its receive opens at the probe, since no later one can take it. */
struct message {
    struct entry entry;
    struct request *receive;
};
static struct table messages;

static void found(struct call *call, int source, MPI_Comm comm, const MPI_Status *status, const MPI_Message *handle)
{
    struct comm *c = comm_of(comm);
    note_source(source);
    stage_transfer(c, PROBE, status->MPI_SOURCE, status->MPI_TAG, 0);
    submit_blocking(call, NULL);
    if (handle && status->MPI_SOURCE != MPI_PROC_NULL) {
        stage_transfer(c, RECEIVE, status->MPI_SOURCE, status->MPI_TAG, 0);
        submit_early(call);
        struct message *m = resize(NULL, sizeof *m);
        *m = (struct message){{.key = KEY(*handle)}, call->early};
        table_add(&messages, &m->entry);
    }
}

void receive_matched(struct call *call, MPI_Message handle, MPI_Request *request)
{
    struct message *m = (struct message *)table_find(&messages, KEY(handle));
    if (m) {
        call->early = m->receive;
        table_remove(&messages, &m->entry);
        free(m);
    }
    if (request)
        submit_immediate(call, request);
    else
        submit_blocking(call, NULL);
}

INTERCEPT(Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status), (source, tag, comm, status),
          KEEP_STATUS, found(call, source, comm, status, NULL))
INTERCEPT(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status), (source, tag, comm, flag, status),
          call->is_poll = true; KEEP_STATUS, if (*flag) found(call, source, comm, status, NULL))
INTERCEPT(Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status), (source, tag, comm, message, status),
          KEEP_STATUS, found(call, source, comm, status, message))
INTERCEPT(Improbe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status), (source, tag, comm, flag, message, status),
          call->is_poll = true; KEEP_STATUS, if (*flag) found(call, source, comm, status, message))
