/* Sends and receives. */
#include "messages.h"

#define SENDING(kind) stage_transfer(comm_of(comm), kind, to, tag, bytes_of(count, type))
#define RECEIVING(source, tag) stage_transfer(comm_of(comm), RECEIVE, source, tag, 0)
#define RECEIVED RECEIVING(status->MPI_SOURCE, status->MPI_TAG)

#define SEND_PARAMETERS const void *data, count_t count, MPI_Datatype type, int to, int tag
#define SEND_ARGUMENTS data, count, type, to, tag
#define RECEIVE_PARAMETERS void *room, count_t most, MPI_Datatype room_type, int from, int wanted
#define RECEIVE_ARGUMENTS room, most, room_type, from, wanted
#define REPLACE_PARAMETERS void *data, count_t count, MPI_Datatype type, int to, int tag, int from, int wanted
#define REPLACE_ARGUMENTS SEND_ARGUMENTS, from, wanted

#define WITH_STATUS(name, parameters, arguments, staging) \
    COUNTED(name, (ITEMS parameters, MPI_Comm comm, MPI_Status *status), (ITEMS arguments, comm, status), KEEP_STATUS, staging; submit_blocking(call))
#define WITH_REQUEST(name, submit, parameters, arguments, staging) \
    COUNTED(name, (ITEMS parameters, MPI_Comm comm, MPI_Request *request), (ITEMS arguments, comm, request), , staging; submit(call, *request))

#define SEND_FORMS(name, immediate, kind)                                                               \
    COUNTED(name, (SEND_PARAMETERS, MPI_Comm comm), (SEND_ARGUMENTS, comm), , SENDING(kind); submit_blocking(call)) \
    WITH_REQUEST(immediate, submit_immediate, (SEND_PARAMETERS), (SEND_ARGUMENTS), SENDING(kind))       \
    WITH_REQUEST(name##_init, submit_persistent, (SEND_PARAMETERS), (SEND_ARGUMENTS), SENDING(kind))

SEND_FORMS(Send, Isend, SEND)
SEND_FORMS(Rsend, Irsend, SEND)
SEND_FORMS(Ssend, Issend, SYNC_SEND)
SEND_FORMS(Bsend, Ibsend, BUFFERED_SEND)

WITH_STATUS(Recv, (RECEIVE_PARAMETERS), (RECEIVE_ARGUMENTS), RECEIVED)
WITH_REQUEST(Irecv, submit_immediate, (RECEIVE_PARAMETERS), (RECEIVE_ARGUMENTS), RECEIVING(from, wanted))
WITH_REQUEST(Recv_init, submit_persistent, (RECEIVE_PARAMETERS), (RECEIVE_ARGUMENTS), RECEIVING(from, wanted))

WITH_STATUS(Sendrecv, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND_ARGUMENTS, RECEIVE_ARGUMENTS), RECEIVED; SENDING(SEND))
WITH_STATUS(Sendrecv_replace, (REPLACE_PARAMETERS), (REPLACE_ARGUMENTS), RECEIVED; SENDING(SEND))
#if MPI_VERSION >= 4
WITH_REQUEST(Isendrecv, submit_immediate, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND_ARGUMENTS, RECEIVE_ARGUMENTS), RECEIVING(from, wanted); SENDING(SEND))
WITH_REQUEST(Isendrecv_replace, submit_immediate, (REPLACE_PARAMETERS), (REPLACE_ARGUMENTS), RECEIVING(from, wanted); SENDING(SEND))
#endif

COUNTED(Mrecv, (void *room, count_t most, MPI_Datatype type, MPI_Message *message, MPI_Status *status), (room, most, type, message, status),
        MPI_Message handle = *message, receive_matched(call, handle, NULL))
COUNTED(Imrecv, (void *room, count_t most, MPI_Datatype type, MPI_Message *message, MPI_Request *request), (room, most, type, message, request),
        MPI_Message handle = *message, receive_matched(call, handle, request))

/* It may wait, which is not computing. */
COUNTED(Buffer_detach, (void *buffer, count_t *size), (buffer, size), , )
