/* Measures a thread's CPU time in laps, which are its calls and the gaps between them.
 *
 * The CPU clock is a system call, while the wall clock costs tens of nanoseconds. A thread that loses its core loses it
 * for long, so a short lap is taken at its wall time, and the CPU clock is read only after a long one or many short
 * ones. Ranks that wait on one core do hand it back and forth quickly, so once time goes missing "short" gets shorter. */
#include "calls.h"

#include <time.h>

enum { SHORT = 50000, SHORT_IF_SHARED = 3000, MOST_TRUSTED = 500000, MISSING = 5000, WARY_READINGS = 32 };

static PER_THREAD struct {
    /* The present lap began at `wall`. The CPU clock last showed `cpu`, and `trusted` has passed on it since. */
    int64_t wall, cpu, trusted;
    int wary;
} own;

static int64_t wall_cost, cpu_cost, process_at_start, in_laps;

static int64_t now(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

int64_t clock_wall(void) { return now(CLOCK_MONOTONIC); }

static int64_t clamp(int64_t n, int64_t least, int64_t most) { return n < least ? least : n > most ? most : n; }

static int64_t cost_of(clockid_t clock)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 32; i++) {
        int64_t before = now(clock);
        least = clamp(now(clock) - before, 0, least);
    }
    return least;
}

/* Returns the CPU time since the last reading, and begins a lap that leaves out this one. */
static int64_t read_cpu(void)
{
    int64_t before = own.cpu;
    own.cpu = now(CLOCK_THREAD_CPUTIME_ID);
    own.trusted = 0;
    own.wall = clock_wall();
    return own.cpu - before;
}

static void start_thread(void)
{
    own.wary = WARY_READINGS;
    read_cpu();
}

void clock_start(void)
{
    wall_cost = cost_of(CLOCK_MONOTONIC);
    cpu_cost = cost_of(CLOCK_THREAD_CPUTIME_ID);
    process_at_start = now(CLOCK_PROCESS_CPUTIME_ID);
    start_thread();
}

struct lap clock_lap(void)
{
    if (!own.wall)
        start_thread();
    int64_t wall = clock_wall() - own.wall, cpu = wall, trusted = own.trusted;
    bool is_short = wall < (own.wary ? SHORT_IF_SHARED : SHORT);
    if (is_short && trusted < MOST_TRUSTED) {
        own.wall += wall;
        own.trusted += wall;
    } else {
        int64_t since = read_cpu(), measured = since - trusted - cpu_cost;
        __atomic_fetch_add(&in_laps, since, __ATOMIC_RELAXED);
        own.wary = measured < wall - MISSING ? WARY_READINGS : own.wary - (own.wary > 0);
        if (!is_short)
            cpu = clamp(measured, 0, wall);
    }
    return (struct lap){clamp(cpu - wall_cost, 0, cpu), wall, own.wall};
}

/* Returns the process's CPU time that no lap has seen. */
int64_t clock_other_threads(void)
{
    int64_t seen = __atomic_add_fetch(&in_laps, read_cpu(), __ATOMIC_RELAXED);
    return clamp(now(CLOCK_PROCESS_CPUTIME_ID) - process_at_start - seen, 0, INT64_MAX);
}
