/* MPICH's MPI_Isendrecv sets no status, so nothing would tell what a wildcard matched. Such a call is made as a receive,
 * whose request the program gets, and the send of a copy, which goes on by itself. */
#include "messages.h"

#include <stdlib.h>

struct copied_send {
    struct copied_send *next;
    MPI_Request request;
    char data[];
};
static struct copied_send *sends;

void finish_copied_sends(void)
{
    while (sends) {
        struct copied_send *send = sends;
        REAL(Wait)(&send->request, MPI_STATUS_IGNORE);
        sends = send->next;
        free(send);
    }
}

#ifdef ISENDRECV_LACKS_STATUS
/* Keeps a send, and frees those that have ended. */
static void keep(struct copied_send *new)
{
    new->next = sends;
    sends = new;
    for (struct copied_send **link = &sends, *send; (send = *link);) {
        int has_ended = 0;
        REAL(Test)(&send->request, &has_ended, MPI_STATUS_IGNORE);
        if (has_ended) {
            *link = send->next;
            free(send);
        } else {
            link = &send->next;
        }
    }
}

int isendrecv_apart(const void *data, MPI_Count count, MPI_Datatype type, int to, int tag,
                    void *room, MPI_Count room_count, MPI_Datatype room_type, int from, int wanted, MPI_Comm comm, MPI_Request *request)
{
    MPI_Count size, packed = 0;
    int error = REAL(Pack_size_c)(count, type, comm, &size);
    if (error)
        return error;
    struct copied_send *send = resize(NULL, sizeof *send + (size_t)size);
    error = REAL(Pack_c)(data, count, type, send->data, size, &packed, comm);
    if (!error)
        error = REAL(Isend_c)(send->data, packed, MPI_PACKED, to, tag, comm, &send->request);
    if (error) {
        free(send);
        return error;
    }
    LOCKED(keep(send));
    return REAL(Irecv_c)(room, room_count, room_type, from, wanted, comm, request);
}
#endif
