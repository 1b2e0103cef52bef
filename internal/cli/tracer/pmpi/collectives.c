/* Collectives. Each reads only the arguments that MPI gives a meaning at this rank. */
#include "messages.h"

/* An intercommunicator's arguments follow other rules, and `stage` leaves its collectives unmodelled. */
#define STAGING(operation, ...)                                                           \
    struct comm *c = comm_of(comm);                                                       \
    stage(c, c->is_inter ? (struct event){.kind = COLLECTIVE} : (struct event){.kind = COLLECTIVE, .op = operation, __VA_ARGS__})

/* Takes a type for each part, or else one for all. */
static int64_t *parts_of(const struct comm *c, const count_t *counts, const MPI_Datatype *types, bool is_one_type)
{
    int64_t *parts = resize(NULL, (size_t)c->size * sizeof *parts);
    for (int i = 0; i < c->size; i++)
        parts[i] = bytes_of(counts[i], types[is_one_type ? 0 : i]);
    return parts;
}

#define PARTS(counts, type) .length = c->size, .list = parts_of(c, counts, &(type), true)
#define IS_ROOT (c->rank == root)
#define IN_PLACE (data == MPI_IN_PLACE)

#ifndef LARGE
COLLECTIVE_FORMS(Barrier, Ibarrier, (MPI_Comm comm), (comm), STAGING(BARRIER, .bytes = 0))
#endif

COLLECTIVE_FORMS(Bcast, Ibcast, (void *data, count_t count, MPI_Datatype type, int root, MPI_Comm comm), (data, count, type, root, comm),
                 STAGING(BCAST, .peer = root, .bytes = bytes_of(count, type)))

COLLECTIVE_FORMS(Reduce, Ireduce, (const void *data, void *room, count_t count, MPI_Datatype type, MPI_Op how, int root, MPI_Comm comm),
                 (data, room, count, type, how, root, comm), STAGING(REDUCE, .peer = root, .bytes = bytes_of(count, type)))

#define REDUCTION(name, immediate, operation)                                                                                 \
    COLLECTIVE_FORMS(name, immediate, (const void *data, void *room, count_t count, MPI_Datatype type, MPI_Op how, MPI_Comm comm), \
                     (data, room, count, type, how, comm), STAGING(operation, .bytes = bytes_of(count, type)))

REDUCTION(Allreduce, Iallreduce, ALLREDUCE)
REDUCTION(Scan, Iscan, SCAN)
REDUCTION(Exscan, Iexscan, EXSCAN)
REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, REDUCE_SCATTER)

COLLECTIVE_FORMS(Reduce_scatter, Ireduce_scatter, (const void *data, void *room, const count_t counts[], MPI_Datatype type, MPI_Op how, MPI_Comm comm),
                 (data, room, counts, type, how, comm), STAGING(REDUCE_SCATTER, PARTS(counts, type)))

COLLECTIVE_FORMS(Gather, Igather, (EVEN_DATA, EVEN_ROOM, int root, MPI_Comm comm), (data, count, type, room, room_count, room_type, root, comm),
                 STAGING(GATHER, .peer = root, .bytes = IS_ROOT ? bytes_of(room_count, room_type) : bytes_of(count, type)))

COLLECTIVE_FORMS(Gatherv, Igatherv, (EVEN_DATA, UNEVEN_ROOM, int root, MPI_Comm comm),
                 (data, count, type, room, room_counts, room_offsets, room_type, root, comm),
                 STAGING(GATHERV, .peer = root, .bytes = IS_ROOT ? bytes_of(room_counts[root], room_type) : bytes_of(count, type)))

COLLECTIVE_FORMS(Scatter, Iscatter, (EVEN_DATA, EVEN_ROOM, int root, MPI_Comm comm), (data, count, type, room, room_count, room_type, root, comm),
                 STAGING(SCATTER, .peer = root, .bytes = IS_ROOT ? bytes_of(count, type) : bytes_of(room_count, room_type)))

COLLECTIVE_FORMS(Scatterv, Iscatterv, (UNEVEN_DATA, EVEN_ROOM, int root, MPI_Comm comm), (data, counts, offsets, type, room, room_count, room_type, root, comm),
                 STAGING(SCATTERV, .peer = root, .length = IS_ROOT ? c->size : 0, .list = IS_ROOT ? parts_of(c, counts, &type, true) : NULL))

COLLECTIVE_FORMS(Allgather, Iallgather, (EVEN_DATA, EVEN_ROOM, MPI_Comm comm), (data, count, type, room, room_count, room_type, comm),
                 STAGING(ALLGATHER, .bytes = bytes_of(room_count, room_type)))

COLLECTIVE_FORMS(Allgatherv, Iallgatherv, (EVEN_DATA, UNEVEN_ROOM, MPI_Comm comm), (data, count, type, room, room_counts, room_offsets, room_type, comm),
                 STAGING(ALLGATHERV, PARTS(room_counts, room_type)))

COLLECTIVE_FORMS(Alltoall, Ialltoall, (EVEN_DATA, EVEN_ROOM, MPI_Comm comm), (data, count, type, room, room_count, room_type, comm),
                 STAGING(ALLTOALL, .bytes = bytes_of(room_count, room_type)))

COLLECTIVE_FORMS(Alltoallv, Ialltoallv, (UNEVEN_DATA, UNEVEN_ROOM, MPI_Comm comm), (data, counts, offsets, type, room, room_counts, room_offsets, room_type, comm),
                 STAGING(ALLTOALLV, .length = c->size, .list = IN_PLACE ? parts_of(c, room_counts, &room_type, true) : parts_of(c, counts, &type, true)))

COLLECTIVE_FORMS(Alltoallw, Ialltoallw,
                 (const void *data, const count_t counts[], const offset_t offsets[], const MPI_Datatype types[],
                  void *room, const count_t room_counts[], const offset_t room_offsets[], const MPI_Datatype room_types[], MPI_Comm comm),
                 (data, counts, offsets, types, room, room_counts, room_offsets, room_types, comm),
                 STAGING(ALLTOALLV, .length = c->size, .list = IN_PLACE ? parts_of(c, room_counts, room_types, false) : parts_of(c, counts, types, false)))
