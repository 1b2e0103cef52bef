/* Probes, and the messages that matching ones set aside. */
#include "messages.h"

#include <stdlib.h>

struct message {
    struct entry entry;
    struct comm *comm;
    int source, tag;
};
static struct table messages;

static void found(struct call *call, MPI_Comm comm, const MPI_Status *status, const MPI_Message *handle)
{
    struct comm *c = comm_of(comm);
    stage_transfer(c, PROBE, status->MPI_SOURCE, status->MPI_TAG, 0);
    submit_blocking(call, NULL);
    if (handle && status->MPI_SOURCE != MPI_PROC_NULL) {
        struct message *m = resize(NULL, sizeof *m);
        *m = (struct message){{.key = KEY(*handle)}, c, status->MPI_SOURCE, status->MPI_TAG};
        c->users++;
        table_add(&messages, &m->entry);
    }
}

void receive_matched(struct call *call, MPI_Message handle, const MPI_Request *request)
{
    struct message *m = (struct message *)table_find(&messages, KEY(handle));
    if (m)
        stage_transfer(m->comm, RECEIVE, m->source, m->tag, 0);
    if (request)
        submit_immediate(call, *request);
    else
        submit_blocking(call, NULL);
    if (m) {
        table_remove(&messages, &m->entry);
        comm_release(m->comm);
        free(m);
    }
}

INTERCEPT(Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status), (source, tag, comm, status),
          KEEP_STATUS, found(call, comm, status, NULL))
INTERCEPT(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status), (source, tag, comm, flag, status),
          call->is_poll = true; KEEP_STATUS, if (*flag) found(call, comm, status, NULL))
INTERCEPT(Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status), (source, tag, comm, message, status),
          KEEP_STATUS, found(call, comm, status, message))
INTERCEPT(Improbe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status), (source, tag, comm, flag, message, status),
          call->is_poll = true; KEEP_STATUS, if (*flag) found(call, comm, status, message))
