/* Computes for a given CPU time, however many threads share the core. */
#include <time.h>

static double cpu(void)
{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void work(double seconds)
{
    for (double end = cpu() + seconds; cpu() < end;) {
    }
}
