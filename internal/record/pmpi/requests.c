/* Turns a call's operations into events, and follows those of a request until they end. */
#include "messages.h"

#include <stdlib.h>
#include <string.h>

struct numbers {
    int64_t *items, count, room;
};

/* A library may give one handle to many requests that ended at once. Waits take those oldest first. */
struct request {
    struct entry entry;
    struct comm *comm;
    bool is_persistent, is_active, is_cancelling, is_unmodelled;
    int count;
    struct event operations[];
};

static struct table requests;
static struct numbers spare, done;
static int64_t numbers_made;
static bool awaited_unmodelled;

static struct {
    struct comm *comm;
    struct event *operations;
    int count, room;
    bool is_unmodelled;
} staged;

static void push(struct numbers *n, int64_t item)
{
    if (n->count == n->room)
        n->items = resize(n->items, (size_t)(n->room = 2 * n->room + 16) * sizeof *n->items);
    n->items[n->count++] = item;
}

int64_t bytes_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        REAL(Type_size_x)(type, &size);
    return count * size;
}

/* The operation's list becomes the request's to free. */
void stage(struct comm *c, struct event operation)
{
    if (c->is_foreign || (c->is_inter && (operation.kind == COLLECTIVE || operation.kind == SETUP))) {
        staged.is_unmodelled = true;
        free(operation.list);
        return;
    }
    if (staged.count == staged.room)
        staged.operations = resize(staged.operations, (size_t)(staged.room = 2 * staged.room + 4) * sizeof operation);
    operation.comm = c->number;
    staged.comm = c;
    staged.operations[staged.count++] = operation;
}

void stage_transfer(struct comm *c, enum kind kind, int peer, int tag, int64_t bytes)
{
    if (peer != MPI_PROC_NULL)
        stage(c, (struct event){.kind = kind, .peer = world_rank(c, peer), .tag = tag == MPI_ANY_TAG ? ANY : tag, .bytes = bytes});
}

static void clear_stage(void)
{
    staged.comm = NULL;
    staged.count = 0;
    staged.is_unmodelled = false;
}

static void open_all(struct call *call, struct event *operations, int count)
{
    for (int i = 0; i < count; i++) {
        operations[i].request = spare.count ? spare.items[--spare.count] : ++numbers_made;
        emit(call, operations[i]);
    }
}

void emit_wait(struct call *call)
{
    if (done.count > 0)
        emit(call, (struct event){.kind = WAIT, .length = done.count, .list = done.items});
    else if (awaited_unmodelled)
        emit_unmodelled(call);
    awaited_unmodelled = false;
    /* In this order, each turn of a loop gets the same numbers. */
    while (done.count > 0)
        push(&spare, done.items[--done.count]);
}

void submit_blocking(struct call *call)
{
    if (staged.is_unmodelled) {
        emit_unmodelled(call);
    } else if (staged.count == 1) {
        emit(call, staged.operations[0]);
        free(staged.operations[0].list);
    } else {
        open_all(call, staged.operations, staged.count);
        for (int i = 0; i < staged.count; i++)
            push(&done, staged.operations[i].request);
        emit_wait(call);
    }
    clear_stage();
}

static struct request *track(MPI_Request handle, bool is_persistent)
{
    size_t bytes = (size_t)staged.count * sizeof *staged.operations;
    struct request *r = resize(NULL, sizeof *r + bytes);
    *r = (struct request){{.key = KEY(handle)}, staged.comm, is_persistent, .is_unmodelled = staged.is_unmodelled, .count = staged.count};
    if (r->comm) {
        memcpy(r->operations, staged.operations, bytes);
        r->comm->users++;
    }
    table_add(&requests, &r->entry);
    clear_stage();
    return r;
}

static void forget(struct request *r)
{
    table_remove(&requests, &r->entry);
    for (int i = 0; i < r->count; i++)
        free(r->operations[i].list);
    comm_release(r->comm);
    free(r);
}

static struct request *find(MPI_Request handle) { return (struct request *)table_find(&requests, KEY(handle)); }

static void start(struct call *call, struct request *r)
{
    if (!r || r->is_unmodelled)
        emit_unmodelled(call);
    if (r) {
        open_all(call, r->operations, r->count);
        r->is_active = true;
        r->is_cancelling = false;
    }
}

void submit_immediate(struct call *call, MPI_Request handle) { start(call, track(handle, false)); }
void request_start(struct call *call, MPI_Request handle) { start(call, find(handle)); }

void submit_persistent(struct call *call, MPI_Request handle)
{
    track(handle, true);
    emit(call, (struct event){.kind = LOCAL});
}

void request_cancel(MPI_Request handle)
{
    struct request *r = find(handle);
    if (r)
        r->is_cancelling = true;
}

/* Nothing tells whether a freed request was cancelled in time. Usually it was. */
void request_free(struct call *call, MPI_Request handle)
{
    struct request *r = find(handle);
    if (!r)
        return;
    for (int i = 0; r->is_active && i < r->count; i++) {
        int64_t number = r->operations[i].request;
        if (r->is_cancelling && r->operations[i].kind == RECEIVE)
            emit(call, (struct event){.kind = CANCELLED, .request = number});
        emit(call, (struct event){.kind = RELEASE, .request = number});
        push(&spare, number);
    }
    forget(r);
}

static void finish(struct call *call, struct request *r, const MPI_Status *status)
{
    int is_cancelled = 0;
    if (r->is_cancelling)
        REAL(Test_cancelled)(status, &is_cancelled);
    for (const struct event *e = r->operations; e < r->operations + r->count; e++) {
        int source = status->MPI_SOURCE;
        if (is_cancelled)
            emit(call, (struct event){.kind = CANCELLED, .request = e->request});
        else if (e->kind == RECEIVE && (e->peer == ANY || e->tag == ANY) && source >= 0 && source < r->comm->size)
            emit(call, (struct event){.kind = MATCHED, .request = e->request, .peer = world_rank(r->comm, source), .tag = status->MPI_TAG});
        push(&done, e->request);
    }
    awaited_unmodelled |= r->is_unmodelled;
    r->is_active = false;
}

void request_done(struct call *call, MPI_Request handle, const MPI_Status *status, bool is_freed)
{
    struct request *r = find(handle);
    if (!r) {
        awaited_unmodelled |= handle != MPI_REQUEST_NULL;
        return;
    }
    if (r->is_active)
        finish(call, r, status);
    if (is_freed && !r->is_persistent)
        forget(r);
}
