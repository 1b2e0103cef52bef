/* Sends and receives. */
#include "messages.h"

#define SENDING(kind) stage_transfer(comm_of(comm), kind, to, tag, bytes_of(count, type))
#define RECEIVING stage_transfer(comm_of(comm), RECEIVE, from, wanted, 0)

/* Each of these is a list of parameters and one of arguments. */
#define OF_SEND (EVEN_DATA, int to, int tag, MPI_Comm comm), (data, count, type, to, tag, comm)
#define OF_RECEIVE (EVEN_ROOM, int from, int wanted, MPI_Comm comm), (room, room_count, room_type, from, wanted, comm)
#define OF_BOTH                                                                   \
    (EVEN_DATA, int to, int tag, EVEN_ROOM, int from, int wanted, MPI_Comm comm), \
    (data, count, type, to, tag, room, room_count, room_type, from, wanted, comm)
#define OF_REPLACE                                                                                          \
    (void *data, count_t count, MPI_Datatype type, int to, int tag, int from, int wanted, MPI_Comm comm), \
    (data, count, type, to, tag, from, wanted, comm)
#define DEFINE(form, ...) form(__VA_ARGS__)

#define WITH_STATUS(name, parameters, arguments, staging) \
    STAGED(name, (ITEMS parameters, MPI_Status *status), (ITEMS arguments, status), KEEP_STATUS, staging, submit_blocking(call, status))

#define SEND_FORMS(name, immediate, kind)               \
    DEFINE(BLOCKING, name, OF_SEND, SENDING(kind))       \
    DEFINE(IMMEDIATE, immediate, OF_SEND, SENDING(kind)) \
    DEFINE(PERSISTENT, name##_init, OF_SEND, SENDING(kind))

SEND_FORMS(Send, Isend, SEND)
SEND_FORMS(Rsend, Irsend, SEND)
SEND_FORMS(Ssend, Issend, SYNC_SEND)
SEND_FORMS(Bsend, Ibsend, BUFFERED_SEND)

DEFINE(WITH_STATUS, Recv, OF_RECEIVE, RECEIVING)
DEFINE(IMMEDIATE, Irecv, OF_RECEIVE, RECEIVING)
DEFINE(PERSISTENT, Recv_init, OF_RECEIVE, RECEIVING)

DEFINE(WITH_STATUS, Sendrecv, OF_BOTH, RECEIVING; SENDING(SEND))
DEFINE(WITH_STATUS, Sendrecv_replace, OF_REPLACE, RECEIVING; SENDING(SEND))

COUNTED(Mrecv, (void *room, count_t most, MPI_Datatype type, MPI_Message *message, MPI_Status *status), (room, most, type, message, status),
        MPI_Message handle = *message, receive_matched(call, handle, NULL))
COUNTED(Imrecv, (void *room, count_t most, MPI_Datatype type, MPI_Message *message, MPI_Request *request), (room, most, type, message, request),
        MPI_Message handle = *message, receive_matched(call, handle, request))

#ifdef ISENDRECV_LACKS_STATUS
#define APART(...) isendrecv_apart(data, count, type, to, tag, __VA_ARGS__, from, wanted, comm, request)
#pragma push_macro("CALLEE")
#undef CALLEE
#define CALLEE(function) from == MPI_ANY_SOURCE || wanted == MPI_ANY_TAG ? APART(RECEIVED) : NEXT(P##function)
#endif
#ifdef HAS_MPI_4
#define RECEIVED room, room_count, room_type
DEFINE(IMMEDIATE, Isendrecv, OF_BOTH, RECEIVING; SENDING(SEND))
#undef RECEIVED
#define RECEIVED data, count, type
DEFINE(IMMEDIATE, Isendrecv_replace, OF_REPLACE, RECEIVING; SENDING(SEND))
#endif
#ifdef ISENDRECV_LACKS_STATUS
#pragma pop_macro("CALLEE")
#endif
