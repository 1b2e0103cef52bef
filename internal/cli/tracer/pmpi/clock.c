/* Measures a thread's CPU time in laps, which are its calls and the gaps between them.
 *
 * The CPU clock is a system call, while the wall clock costs tens of nanoseconds. A thread that loses its core loses it
 * for long, so a short lap is taken at its wall time, and the CPU clock is read only after a long one or many short
 * ones. Ranks that wait on one core do hand it back and forth quickly, so once time goes missing "short" gets shorter.
 * The scheduler's counters cost more still, and blocked.c reads them only when time has gone missing. */
#include "calls.h"

#include <sys/resource.h>
#include <time.h>

enum { SHORT = 50000, SHORT_IF_SHARED = 3000, MOST_TRUSTED = 500000, MISSING = 5000, WARY_READINGS = 32 };

static PER_THREAD struct {
    /* The present lap began at `wall`. The CPU clock last showed `cpu`, and `trusted` has passed on it since. */
    int64_t wall, cpu, trusted;
    /* `missing` is the wall time that the CPU clock lacks, and that has yet to be explained. */
    int64_t missing;
    int wary;
} own;

static int64_t wall_cost, cpu_cost, process_at_start, in_laps;
static bool measures_blocked;

/* It returns 0 for a clock that is gone. */
int64_t clock_read(clockid_t clock)
{
    struct timespec t = {0};
    clock_gettime(clock, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

int64_t clock_wall(void) { return clock_read(CLOCK_MONOTONIC); }

static int64_t cost_of(clockid_t clock)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 32; i++) {
        int64_t before = clock_read(clock);
        least = clamp(clock_read(clock) - before, 0, least);
    }
    return least;
}

/* Returns the CPU time since the last reading, and begins a lap that leaves out this one. */
static int64_t read_cpu(void)
{
    int64_t before = own.cpu;
    own.cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
    own.trusted = 0;
    own.wall = clock_wall();
    return own.cpu - before;
}

/* Adds the CPU time since the last reading to that of all laps, and returns it. */
static int64_t count_cpu(void)
{
    int64_t since = read_cpu();
    __atomic_fetch_add(&in_laps, since, __ATOMIC_RELAXED);
    return since;
}

/* Returns the first lap of a thread, which has what the thread did as a worker that nobody has yet waited for. */
static struct lap start_thread(void)
{
    int64_t cpu = workers_become_caller();
    __atomic_fetch_add(&in_laps, cpu, __ATOMIC_RELAXED);
    own.wary = WARY_READINGS;
    read_cpu();
    return (struct lap){.cpu = cpu, .wall = cpu, .end = own.wall};
}

/* Returns the CPU time of this process, and of the descendants that it has waited for. */
static int64_t all_cpu(void)
{
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    int64_t seconds = children.ru_utime.tv_sec + children.ru_stime.tv_sec, microseconds = children.ru_utime.tv_usec + children.ru_stime.tv_usec;
    return clock_read(CLOCK_PROCESS_CPUTIME_ID) + seconds * 1000000000 + microseconds * 1000;
}

bool clock_start(void)
{
    wall_cost = cost_of(CLOCK_MONOTONIC);
    cpu_cost = cost_of(CLOCK_THREAD_CPUTIME_ID);
    measures_blocked = workers_start() && blocked_start_thread();
    start_thread();
    in_laps = 0;
    process_at_start = all_cpu();
    return measures_blocked;
}

static int64_t less_own_cost(int64_t cpu) { return clamp(cpu - wall_cost, 0, cpu); }

/* A short lap comes here only to bring the CPU clock up to date. */
static struct lap measure_lap(int64_t end, bool is_short, bool napped)
{
    int64_t wall = end - own.wall, trusted = own.trusted, measured = count_cpu() - trusted - cpu_cost;
    struct lap lap = {.cpu = is_short ? wall : clamp(measured, 0, wall), .wall = wall, .end = end, .has_napped = napped};
    own.wary = measured < wall - MISSING ? WARY_READINGS : own.wary - (own.wary > 0);
    own.missing += clamp(wall - measured, 0, INT64_MAX);
    if (own.missing > MISSING || blocked_is_stale(end)) {
        blocked_explain(&lap);
        own.missing = 0;
        count_cpu();
    }
    lap.cpu = less_own_cost(lap.cpu);
    lap.end = own.wall;
    return lap;
}

struct lap clock_lap(void)
{
    if (!own.wall) {
        if (measures_blocked)
            blocked_start_thread();
        return start_thread();
    }
    int64_t end = clock_wall(), wall = end - own.wall;
    bool is_short = wall < (own.wary ? SHORT_IF_SHARED : SHORT), napped = has_napped;
    has_napped = false;
    if (!is_short || own.trusted >= MOST_TRUSTED)
        return measure_lap(end, is_short, napped);
    own.wall = end;
    own.trusted += wall;
    return (struct lap){.cpu = less_own_cost(wall), .wall = wall, .end = end, .has_napped = napped};
}

int64_t clock_in_laps(void) { return own.cpu + own.trusted; }

/* Returns the CPU time of the process and its descendants that no lap has seen. */
int64_t clock_other_threads(void)
{
    count_cpu();
    return clamp(all_cpu() - process_at_start - in_laps, 0, INT64_MAX);
}
