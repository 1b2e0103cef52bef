/* Neighbourhood collectives, as a receive from each neighbour and a send to each. */
#include "messages.h"

#include <stdlib.h>

/* `from` holds the memory of both lists. */
struct neighbours {
    int ins, outs, *from, *to;
};

static struct neighbours neighbours_of(MPI_Comm comm, int rank)
{
    struct neighbours n;
    int shape, axes = 0, is_weighted;
    REAL(Topo_test)(comm, &shape);
    if (shape == MPI_CART) {
        REAL(Cartdim_get)(comm, &axes);
        n.ins = n.outs = 2 * axes;
    } else if (shape == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(comm, rank, &n.ins);
        n.outs = n.ins;
    } else {
        REAL(Dist_graph_neighbors_count)(comm, &n.ins, &n.outs, &is_weighted);
    }
    n.to = n.from = resize(NULL, 2 * (size_t)(n.ins + n.outs) * sizeof *n.from);
    for (int axis = 0; axis < axes; axis++)
        REAL(Cart_shift)(comm, axis, 1, &n.from[2 * axis], &n.from[2 * axis + 1]);
    if (shape == MPI_GRAPH)
        REAL(Graph_neighbors)(comm, rank, n.ins, n.from);
    if (shape == MPI_DIST_GRAPH) {
        n.to = n.from + n.ins;
        int *weights = n.to + n.outs;
        REAL(Dist_graph_neighbors)(comm, n.ins, n.from, weights, n.outs, n.to, weights + n.ins);
    }
    return n;
}

/* `bytes` is what goes to neighbour i. */
#define STAGING_EACH(bytes)                                       \
    struct comm *c = comm_of(comm);                               \
    struct neighbours n = neighbours_of(comm, c->rank);           \
    for (int i = 0; i < n.ins; i++)                               \
        stage_transfer(c, RECEIVE, n.from[i], NEIGHBOUR_TAG, 0);  \
    for (int i = 0; i < n.outs; i++)                              \
        stage_transfer(c, SEND, n.to[i], NEIGHBOUR_TAG, bytes);   \
    free(n.from)

COLLECTIVE_FORMS(Neighbor_allgather, Ineighbor_allgather, (EVEN_DATA, EVEN_ROOM, MPI_Comm comm),
                 (data, count, type, room, room_count, room_type, comm), STAGING_EACH(bytes_of(count, type)))

COLLECTIVE_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, (EVEN_DATA, UNEVEN_ROOM, MPI_Comm comm),
                 (data, count, type, room, room_counts, room_offsets, room_type, comm), STAGING_EACH(bytes_of(count, type)))

COLLECTIVE_FORMS(Neighbor_alltoall, Ineighbor_alltoall, (EVEN_DATA, EVEN_ROOM, MPI_Comm comm),
                 (data, count, type, room, room_count, room_type, comm), STAGING_EACH(bytes_of(count, type)))

COLLECTIVE_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, (UNEVEN_DATA, UNEVEN_ROOM, MPI_Comm comm),
                 (data, counts, offsets, type, room, room_counts, room_offsets, room_type, comm), STAGING_EACH(bytes_of(counts[i], type)))

COLLECTIVE_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw,
                 (const void *data, const count_t counts[], const MPI_Aint offsets[], const MPI_Datatype types[],
                  void *room, const count_t room_counts[], const MPI_Aint room_offsets[], const MPI_Datatype room_types[], MPI_Comm comm),
                 (data, counts, offsets, types, room, room_counts, room_offsets, room_types, comm), STAGING_EACH(bytes_of(counts[i], types[i])))
