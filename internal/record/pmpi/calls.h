/* The recorder is preloaded into every process of a command, and wakes in those that call MPI_Init.
 *
 * It defines PMPI_X as well as MPI_X, since Fortran's bindings call either, and finds the real one by name. So it links
 * to no MPI, and costs a shell or a launcher nothing. This header is the part that needs no mpi.h. */
#ifndef CALLS_H
#define CALLS_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* Enough for any function of MPI, whose arguments are all words. A callee ignores those that it does not have. */
#define ANY_PARAMETERS \
    (void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j, void *k, void *l, void *m, void *n)
#define ANY_ARGUMENTS (a, b, c, d, e, f, g, h, i, j, k, l, m, n)

/* symbols.c */

void *next_function(const char *name);
void *variable(const char *name);

#define FOUND_ONCE(find, name)                                               \
    __extension__({                                                          \
        static void *cached;                                                 \
        void *found = __atomic_load_n(&cached, __ATOMIC_RELAXED);            \
        if (!found)                                                          \
            __atomic_store_n(&cached, found = find(name), __ATOMIC_RELAXED); \
        found;                                                               \
    })
#define REAL(name) ((__typeof__(&PMPI_##name))FOUND_ONCE(next_function, "PMPI_" #name))

/* table.c: entries with the same key come out oldest first. */

struct entry {
    uint64_t key;
    struct entry *next;
};
struct table {
    struct bucket *buckets;
    size_t size, count;
};
void table_add(struct table *, struct entry *);
struct entry *table_find(const struct table *, uint64_t key);
void table_remove(struct table *, struct entry *);
void *resize(void *memory, size_t bytes);

/* log.c: events are numbered and encoded as in package recording. */

enum kind { LOCAL = 1, SEND, SYNC_SEND, BUFFERED_SEND, RECEIVE, PROBE, COLLECTIVE, SETUP, WAIT, RELEASE, MATCHED, CANCELLED, MARK, UNMODELLED };
enum { ANY = -1, NEIGHBOUR_TAG = -2 };

struct event {
    enum kind kind;
    bool continues;
    int64_t compute, site, comm, peer, tag, bytes, request, op, took, length, *list;
};
bool log_open(int rank);
void log_event(const struct event *);
void log_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_trouble(const char *name, const char *text);
void log_close(void);

/* clock.c: times are in nanoseconds. */

struct lap {
    int64_t cpu, wall, end;
};
void clock_start(void);
struct lap clock_lap(void);
int64_t clock_wall(void);
int64_t clock_other_threads(void);

/* calls.c */

struct call {
    const char *name;
    void *caller;
    /* gap is the program's own time since this thread's last call. */
    struct lap gap;
    bool is_poll, has_event;
    /* `early` holds operations that were opened before the real call. */
    struct request *early;
};
extern PER_THREAD void *fortran_caller;

void calls_start(void);
int64_t calls_stop(void);
bool call_begin(struct call *, const char *name, void *caller);
void call_lock(void);
void call_unlock(void);
void call_end(struct call *);
#define LOCKED(...) call_lock(); __VA_ARGS__; call_unlock()
void emit(struct call *, struct event);
void emit_unmodelled(struct call *);

#define WRAPPER(name, parameters)                                          \
    EXPORT int MPI_##name parameters __attribute__((alias("PMPI_" #name))); \
    EXPORT int PMPI_##name parameters

/* Defines a function that does `before`, calls the real one, and if that succeeds does `after` under the lock. Both see
 * `call`. What the library calls for itself is passed on unseen. */
#define INTERCEPT(name, parameters, arguments, before, after)             \
    WRAPPER(name, parameters)                                             \
    {                                                                     \
        struct call here, *call = &here;                                  \
        if (!call_begin(call, "MPI_" #name, __builtin_return_address(0))) \
            return REAL(name) arguments;                                  \
        before;                                                           \
        int error = REAL(name) arguments;                                 \
        call_lock();                                                      \
        if (error) {                                                      \
            emit_unmodelled(call);                                        \
        } else {                                                          \
            after;                                                        \
        }                                                                 \
        call_end(call);                                                   \
        return error;                                                     \
    }

#endif
