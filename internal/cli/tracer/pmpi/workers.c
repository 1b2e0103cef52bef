/* Follows the use of cores by a rank's workers: the program's threads and all its descendants, but not MPI's own threads.
 *
 * Each worker enters itself in a table in shared memory. The rank reads the counters of those that live. The kernel forgets
 * those of one that has ended, so each also reports them as it ends. Nothing here takes a lock, since a worker may be killed. */
#include "calls.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TABLE_VARIABLE "CUTTHROUGH_WORKERS"
#define ADD(to, amount) __atomic_fetch_add(&(to), amount, __ATOMIC_RELAXED)
#define SWAP(in, value) __atomic_exchange_n(&(in), value, __ATOMIC_RELAXED)

/* A thread sleeps once to join another. For a process it may sleep until that starts, until its output ends, and until it exits. */
enum { MOST_WORKERS = 4096, SLEEPS_FOR_THREAD = 1, SLEEPS_FOR_PROCESS = 3 };

struct worker {
    /* `thread` is 0 if the place is free. */
    pid_t thread, process;
    bool is_caller;
    struct use reported;
};

/* Both times fit in one atomic word. */
struct longest {
    _Alignas(8) float runnable;
    float cpu;
};

static struct {
    bool is_open;
    /* No worker lies beyond the first `used`. */
    int living, used;
    struct use all;
    struct longest longest;
    int64_t first_end, mean_waits, sleeps, ever_queued;
    struct worker workers[MOST_WORKERS];
} *table;

static PER_THREAD bool belongs_to_mpi;

static pid_t this_thread(void) { return (pid_t)syscall(SYS_gettid); }

static bool is_open(void) { return table && __atomic_load_n(&table->is_open, __ATOMIC_ACQUIRE); }

#define EACH_WORKER(w) \
    for (struct worker *w = table->workers; w < table->workers + __atomic_load_n(&table->used, __ATOMIC_RELAXED); w++) \
        if (__atomic_load_n(&w->process, __ATOMIC_ACQUIRE))

static struct worker *find(pid_t thread)
{
    if (!is_open())
        return NULL;
    EACH_WORKER(w) {
        if (w->thread == thread)
            return w;
    }
    return NULL;
}

/* A process that has replaced its program is in the table already. */
static void enter(pid_t thread)
{
    if (!is_open() || find(thread))
        return;
    for (int i = 0; i < MOST_WORKERS; i++) {
        struct worker *w = &table->workers[i];
        if (!__sync_bool_compare_and_swap(&w->thread, 0, thread))
            continue;
        w->is_caller = false;
        w->reported = (struct use){0};
        __atomic_store_n(&w->process, getpid(), __ATOMIC_RELEASE);
        for (int used; (used = __atomic_load_n(&table->used, __ATOMIC_RELAXED)) <= i;)
            __sync_bool_compare_and_swap(&table->used, used, i + 1);
        ADD(table->living, 1);
        return;
    }
}

static void leave(struct worker *w)
{
    if (SWAP(w->process, 0)) {
        ADD(table->living, -1);
        __atomic_store_n(&w->thread, 0, __ATOMIC_RELEASE);
    }
}

/* Linux numbers a thread's CPU clock so. Unlike the file, the clock is exact while the thread runs. */
static clockid_t cpu_clock_of(pid_t thread) { return (clockid_t)(~(unsigned)thread << 3 | 6); }

static bool read_use(const struct worker *w, struct use *use)
{
    int64_t exact = w->process == getpid() ? clock_read(cpu_clock_of(w->thread)) : 0;
    *use = w->reported;
    if (exact > 0 && exact == use->cpu)
        return true;
    int file = kernel_open(w->process, w->thread, "schedstat");
    bool lives = kernel_read_use(file, use);
    kernel_close(file);
    use->cpu = exact > 0 ? exact : use->cpu;
    return lives;
}

static int64_t advance(int64_t *reported, int64_t now) { return clamp(now - SWAP(*reported, now), 0, INT64_MAX); }

/* Adds what a worker has done since its last report to the table's sums, and returns it. */
static struct use report(struct worker *w)
{
    struct use now;
    if (!read_use(w, &now)) {
        leave(w);
        return (struct use){0};
    }
    struct use new = {advance(&w->reported.cpu, now.cpu), advance(&w->reported.queued, now.queued), advance(&w->reported.turns, now.turns)};
    /* A caller's own events have its computing, so whoever waits for it does not count that again. */
    if (w->is_caller)
        new = (struct use){.queued = new.cpu + new.queued};
    else
        ADD(table->ever_queued, new.queued);
    ADD(table->all.cpu, new.cpu);
    ADD(table->all.queued, new.queued);
    struct longest mine = {(float)(new.cpu + new.queued), (float)new.cpu}, longest = {0};
    while (mine.runnable > longest.runnable && !__atomic_compare_exchange(&table->longest, &longest, &mine, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return new;
}

static void report_end(struct worker *w)
{
    ADD(table->sleeps, w->thread == w->process ? SLEEPS_FOR_PROCESS : SLEEPS_FOR_THREAD);
    __sync_bool_compare_and_swap(&table->first_end, 0, clock_wall());
    struct use last = report(w);
    ADD(table->mean_waits, last.queued / clamp(last.turns, 1, INT64_MAX));
    leave(w);
}

static void end_thread(void *unused __attribute__((unused)))
{
    blocked_end_thread();
    struct worker *w = find(this_thread());
    if (!w)
        return;
    /* What a caller did after its last call is in no event of its own. */
    if (w->is_caller) {
        w->reported.cpu = clock_in_laps();
        w->is_caller = false;
    }
    report_end(w);
}

__attribute__((destructor)) static void end_process(void)
{
    if (!is_open())
        return;
    pid_t process = getpid();
    EACH_WORKER(w) {
        if (w->process == process)
            report_end(w);
    }
}

EXPORT void _exit(int status)
{
    end_process();
    for (;;)
        syscall(SYS_exit_group, status);
}
EXPORT void _Exit(int status) { _exit(status); }

struct start {
    void *(*routine)(void *), *argument;
    bool belongs_to_mpi;
};

static void *run_thread(void *given)
{
    struct start start = *(struct start *)given;
    free(given);
    belongs_to_mpi = start.belongs_to_mpi;
    if (!belongs_to_mpi)
        enter(this_thread());
    void *result;
    pthread_cleanup_push(end_thread, NULL);
    result = start.routine(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument)
{
    struct start *start = resize(NULL, sizeof *start);
    *start = (struct start){routine, argument, belongs_to_mpi || is_inside};
    int error = NEXT(pthread_create)(thread, attributes, run_thread, start);
    if (error)
        free(start);
    return error;
}

static void after_fork(void)
{
    blocked_end_thread();
    if (!belongs_to_mpi && !is_inside)
        enter(this_thread());
}

static void attach(int id)
{
    void *memory = shmat(id, NULL, 0);
    if (memory != (void *)-1) {
        table = memory;
        pthread_atfork(NULL, NULL, after_fork);
    }
}

/* A descendant that runs another program finds its rank's table by the environment. */
__attribute__((constructor)) static void begin_process(void)
{
    const char *text = getenv(TABLE_VARIABLE);
    int error = errno, id, rank;
    struct shmid_ds segment;
    if (text && sscanf(text, "%d %d", &id, &rank) == 2 && !shmctl(id, IPC_STAT, &segment) && segment.shm_cpid == rank && segment.shm_segsz == sizeof *table) {
        attach(id);
        enter(this_thread());
    }
    errno = error;
}

/* Linux lets no batch thread take the core from the one that wakes it. Otherwise a worker and its rank would often wait
 * for each other in the queue for a core, and not asleep. New threads and processes inherit the policy. */
static void make_batch(pid_t thread)
{
    if (sched_getscheduler(thread) == SCHED_OTHER)
        sched_setscheduler(thread, SCHED_BATCH, &(struct sched_param){0});
}

/* This comes before MPI starts any thread or process. The table stays closed to those, until workers_start. */
void workers_prepare(void)
{
    table = NULL;
    int id = shmget(IPC_PRIVATE, sizeof *table, 0600);
    if (id < 0)
        return;
    attach(id);
    shmctl(id, IPC_RMID, NULL); /* It lasts as long as any process has it. */
    DIR *threads = opendir("/proc/self/task");
    if (!table || !threads)
        return;
    char text[32];
    snprintf(text, sizeof text, "%d %d", id, getpid());
    setenv(TABLE_VARIABLE, text, true);
    table->is_open = true;
    for (struct dirent *entry; (entry = readdir(threads));)
        if (atoi(entry->d_name) > 0)
            enter(atoi(entry->d_name));
    table->is_open = false;
    closedir(threads);
}

bool workers_start(void)
{
    if (!table)
        return false;
    __atomic_store_n(&table->is_open, true, __ATOMIC_RELEASE);
    EACH_WORKER(w) {
        make_batch(w->thread);
    }
    workers_take();
    table->ever_queued = 0;
    return true;
}

/* The thread that asks is in the table too. A worker that has ended counts until its work has been taken. */
bool workers_exist(void) { return is_open() && (__atomic_load_n(&table->living, __ATOMIC_RELAXED) > 1 || __atomic_load_n(&table->first_end, __ATOMIC_RELAXED)); }

bool workers_are_runnable(void)
{
    pid_t self = this_thread();
    EACH_WORKER(w) {
        if (w->thread != self && kernel_is_runnable(w->process, w->thread))
            return true;
    }
    return false;
}

struct work workers_take(void)
{
    if (!is_open())
        return (struct work){0};
    if (workers_exist()) {
        pid_t self = this_thread();
        EACH_WORKER(w) {
            if (w->thread != self)
                report(w);
        }
    }
    struct longest longest, none = {0};
    __atomic_exchange(&table->longest, &none, &longest, __ATOMIC_RELAXED);
    return (struct work){
        .all = {.cpu = SWAP(table->all.cpu, 0), .queued = SWAP(table->all.queued, 0)},
        .longest = {.cpu = (int64_t)longest.cpu, .queued = (int64_t)(longest.runnable - longest.cpu)},
        .first_end = SWAP(table->first_end, 0),
        .mean_waits = SWAP(table->mean_waits, 0),
        .sleeps = SWAP(table->sleeps, 0),
    };
}

int64_t workers_become_caller(void)
{
    struct worker *w = find(this_thread());
    if (!w)
        return 0;
    w->is_caller = true;
    return advance(&w->reported.cpu, clock_read(cpu_clock_of(w->thread)));
}

int64_t workers_queued(void) { return is_open() ? table->ever_queued : 0; }
