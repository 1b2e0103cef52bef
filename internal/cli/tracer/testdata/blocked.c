/* Takes some steps of 0.1 s, in the way that its argument names. The times are those with a core for each thread. */
#include "work.h"

#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TEAM = 4 };
static const double STEP = 0.1;
static const char *program;

static void *work_for(void *seconds)
{
    work(*(double *)seconds);
    return NULL;
}

static void in_threads(int count, double seconds)
{
    pthread_t threads[TEAM];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work_for, &seconds);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void asleep(void) { usleep(1e6 * STEP); }

/* The recorder does not see this call, as it does not see a wait for a disk or a device. */
static void device(void)
{
    sem_t never;
    struct timespec end;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += 1e9 * STEP;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    sem_timedwait(&never, &end);
}

static void thread(void) { in_threads(1, STEP); }
static void parallel_threads(void) { in_threads(TEAM, STEP); }

static void serial_threads(void)
{
    for (int i = 0; i < 5; i++)
        in_threads(1, STEP / 5);
}

static void work_then_thread(void)
{
    work(STEP / 2);
    in_threads(1, STEP / 2);
}

static void thread_then_sleep(void)
{
    in_threads(1, STEP / 2);
    usleep(1e6 * STEP / 2);
}

static sem_t asked, answered;

static void *serve(void *unused)
{
    for (;;) {
        sem_wait(&asked);
        work(STEP / 50);
        sem_post(&answered);
    }
    return unused;
}

static void pool(void)
{
    static pthread_t server;
    if (!server) {
        sem_init(&asked, 0, 0);
        sem_init(&answered, 0, 0);
        pthread_create(&server, NULL, serve, NULL);
    }
    for (int i = 0; i < 50; i++) {
        sem_post(&asked);
        sem_wait(&answered);
    }
}

static void child(void)
{
    if (!fork()) {
        work(STEP);
        _exit(0);
    }
    wait(NULL);
}

/* The work is a grandchild's, and the wait is for the end of its output. */
static void shell(void)
{
    char command[4096];
    snprintf(command, sizeof command, "'%s'; true", program);
    FILE *output = popen(command, "r");
    while (fgetc(output) != EOF) {
    }
    pclose(output);
}

static void regions(int count, double seconds)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(TEAM)
        work(seconds / count);
    }
}

static void openmp(void) { regions(1, STEP); }
static void short_regions(void) { regions(100, STEP); }

static void openmp_then_sleep(void)
{
    regions(1, STEP / 2);
    usleep(1e6 * STEP / 2);
}

static void *call_mpi(void *unused)
{
    work(STEP / 2);
    MPI_Barrier(MPI_COMM_SELF);
    work(STEP / 2);
    return unused;
}

static void calling_thread(void)
{
    pthread_t caller;
    pthread_create(&caller, NULL, call_mpi, NULL);
    pthread_join(caller, NULL);
}

static void *work_then_tell(void *is_done)
{
    work(STEP);
    __atomic_store_n((int *)is_done, 1, __ATOMIC_RELEASE);
    return NULL;
}

/* No message ever comes. */
static void polling_beside_thread(void)
{
    int is_done = 0, found;
    pthread_t worker;
    pthread_create(&worker, NULL, work_then_tell, &is_done);
    while (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    pthread_join(worker, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        work(STEP);
        return 0;
    }
    int provided;
    program = argv[0];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    for (int step = 0; step < atoi(argv[2]); step++) {
#define WAY(name) if (!strcmp(argv[1], #name)) name()
        WAY(asleep);
        WAY(device);
        WAY(thread);
        WAY(parallel_threads);
        WAY(serial_threads);
        WAY(work_then_thread);
        WAY(thread_then_sleep);
        WAY(pool);
        WAY(child);
        WAY(shell);
        WAY(openmp);
        WAY(short_regions);
        WAY(openmp_then_sleep);
        WAY(calling_thread);
        WAY(polling_beside_thread);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
