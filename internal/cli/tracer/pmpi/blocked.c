/* Explains the time that a lap lacks on the CPU clock, so that a replay has what the lap would take with a core for each thread.
 *
 * The thread was either waiting for a core, which is left out, or asleep. While it slept, its workers may have been
 * running, which is computing, or waiting for a core, which is left out too. The rest of its sleep is blocked time. */
#include "calls.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A reading that takes longer than this has probably lost its core half way. */
    LONGEST_READING = 50000,
    MOST_READINGS = 4,
    /* Readings that only keep the workers' counters fresh take at most one part in so many of the time. */
    REFRESH_RATIO = 100,
    /* A thread is assumed to keep a core for this long, once it has one. */
    TIME_SLICE = 3000000,
    /* A shorter pause is not worth a look at each worker. */
    LONG_PAUSE = 1000000,
    /* A worker's exit is assumed to wait for a core for at most so many times its mean wait: usually, and at worst. */
    USUAL_EXIT = 3,
    LONGEST_EXIT = 30,
};

/* `asleep` is all the time that a thread has neither run nor been queued, and so includes what a hypervisor stole. */
struct reading {
    int64_t asleep, sleeps;
};

static PER_THREAD struct {
    bool is_measured;
    int schedstat;
    struct reading last;
    /* `paused` is the sleep since then that is known to be no wait for a worker. */
    struct reading paused;
    int64_t fresh_until;
} own;

PER_THREAD bool has_napped;

static bool read_own(struct reading *reading)
{
    struct use use;
    struct rusage usage;
    for (int i = 0; i < MOST_READINGS; i++) {
        int64_t wall = clock_wall(), cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
        if (!kernel_read_use(own.schedstat, &use) || getrusage(RUSAGE_THREAD, &usage))
            return false;
        *reading = (struct reading){wall - cpu - use.queued, usage.ru_nvcsw};
        if (clock_wall() - wall < LONGEST_READING)
            break;
    }
    return true;
}

static int64_t asleep_between(struct reading before, struct reading after) { return after.sleeps > before.sleeps ? after.asleep - before.asleep : 0; }

bool blocked_start_thread(void)
{
    own.schedstat = kernel_open(getpid(), (pid_t)syscall(SYS_gettid), "schedstat");
    kernel_stolen_share();
    own.is_measured = read_own(&own.last);
    if (!own.is_measured)
        kernel_close(own.schedstat);
    return own.is_measured;
}

void blocked_end_thread(void)
{
    if (own.is_measured)
        kernel_close(own.schedstat);
    own.is_measured = false;
}

bool blocked_is_stale(int64_t wall) { return own.is_measured && wall > own.fresh_until && workers_exist(); }

static int64_t part_of(int64_t amount, int64_t part, int64_t whole) { return whole > 0 ? (int64_t)((double)amount * (double)part / (double)whole) : 0; }

static int64_t stolen_during(int64_t cpu) { return cpu < LONG_PAUSE ? 0 : (int64_t)((double)cpu * kernel_stolen_share()); }

/* Returns how much of a sleep was a wait for workers that were running or queued. */
static int64_t spent_on_workers(const struct work *w, int64_t asleep, int64_t sleeps, int64_t end)
{
    int64_t reported = smaller(asleep, w->all.cpu + w->all.queued + stolen_during(w->all.cpu));
    /* A worker still needs a core after its last report. That explains the rest, if the rest is short or the thread slept for nothing else. */
    int64_t rest = clamp(end - w->first_end, 0, asleep - reported);
    return rest <= w->mean_waits * (sleeps <= w->sleeps ? LONGEST_EXIT : USUAL_EXIT) ? reported + rest : reported;
}

/* Returns how long such a wait would take if each worker had a core. Counters give only totals, so this is an estimate
 * where workers were queued. It is exact where they were not, and where the thread did nothing beside one worker at a time. */
static int64_t without_queues(const struct work *w, int64_t wait, int64_t cpu, int64_t queued, int64_t sleeps)
{
    int64_t all = w->all.cpu + w->all.queued, longest = w->longest.cpu + w->longest.queued;
    /* The thread waited for the longest worker, and for others during any time that is left. */
    int64_t work = w->longest.cpu + part_of(clamp(wait - longest, 0, wait), w->all.cpu, all);
    /* If the workers were runnable for longer than the wait, they may have worked beside the thread. It then worked at its
     * usual share of a core, or for up to a time slice before each sleep. */
    int64_t beside = part_of(clamp(longest - wait, 0, longest), cpu, cpu + queued) + sleeps * TIME_SLICE;
    beside = smaller(beside, clamp(all - wait, 0, cpu));
    return clamp(work - beside, clamp(smaller(wait, all) - w->all.queued, 0, wait), wait);
}

void blocked_explain(struct lap *lap)
{
    if (!own.is_measured)
        return;
    int error = errno;
    struct work work = workers_take();
    struct reading before = own.last;
    read_own(&own.last);

    int64_t missing = lap->wall - lap->cpu, asleep = asleep_between(before, own.last);
    asleep = asleep > 0 ? clamp(asleep - stolen_during(lap->cpu), 0, missing) : 0;
    int64_t queued = missing - asleep;
    /* A replay takes the calls of all threads in turn, so what passed before another thread's call is there already. */
    asleep = clamp(lap->end - calls_last_end(), 0, asleep);
    int64_t sleeps = own.last.sleeps - before.sleeps - own.paused.sleeps;
    int64_t wait = spent_on_workers(&work, clamp(asleep - own.paused.asleep, 0, asleep), sleeps, lap->end);
    lap->awaited = without_queues(&work, wait, lap->cpu, queued, sleeps);
    lap->blocked = asleep - wait;
    lap->beside = work.longest.cpu;

    own.paused = (struct reading){0};
    int64_t wall = clock_wall();
    own.fresh_until = wall + REFRESH_RATIO * smaller(wall - lap->end, LONG_PAUSE);
    errno = error;
}

/* A pause that no worker outlasts is no wait for one, whatever they did in the rest of the lap. */
static void end_pause(struct reading before)
{
    int error = errno;
    struct reading after;
    if (read_own(&after) && asleep_between(before, after) > LONG_PAUSE && !workers_are_runnable()) {
        own.paused.asleep += after.asleep - before.asleep;
        own.paused.sleeps += after.sleeps - before.sleeps;
    }
    errno = error;
}

#define PAUSE(type, function, parameters, arguments, is_nap)                                   \
    EXPORT type function parameters                                                            \
    {                                                                                          \
        struct reading before;                                                                 \
        bool is_watched = own.is_measured && !is_inside && workers_exist() && read_own(&before); \
        has_napped |= is_nap;                                                                  \
        type result = NEXT(function) arguments;                                                \
        if (is_watched)                                                                        \
            end_pause(before);                                                                 \
        return result;                                                                         \
    }

PAUSE(unsigned, sleep, (unsigned seconds), (seconds), true)
PAUSE(int, usleep, (useconds_t microseconds), (microseconds), true)
PAUSE(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left), true)
PAUSE(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *time, struct timespec *left), (clock, flags, time, left), true)
PAUSE(int, fsync, (int file), (file), false)
PAUSE(int, fdatasync, (int file), (file), false)

/* With no file to watch, it is how Python before 3.11 sleeps. */
EXPORT int select(int files, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *time)
{
    has_napped |= files == 0;
    return NEXT(select)(files, reads, writes, errors, time);
}
