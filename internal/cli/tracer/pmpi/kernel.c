/* Reads the scheduler's counters in /proc. It makes its own system calls, at which no thread can be cancelled. */
#include "calls.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Steal time is counted in ticks of 10 ms, so its share is taken over many of them. */
enum { FEWEST_TICKS = 50, MOST_TICKS = 200, STEAL_INTERVAL = 100000000 };

static int open_path(const char *path) { return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC); }

int kernel_open(pid_t process, pid_t thread, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, thread, name);
    return open_path(path);
}

void kernel_close(int file)
{
    if (file >= 0)
        syscall(SYS_close, file);
}

/* The text is empty if the file cannot be read. */
static void read_text(int file, char *text, size_t room)
{
    long size = file < 0 ? 0 : syscall(SYS_pread64, file, text, room - 1, 0L, 0L, 0L);
    text[size > 0 ? size : 0] = '\0';
}

/* A kernel that keeps no such counters has no file, or one of zeros. */
bool kernel_read_use(int schedstat, struct use *use)
{
    char text[80];
    read_text(schedstat, text, sizeof text);
    return sscanf(text, "%" SCNd64 " %" SCNd64 " %" SCNd64, &use->cpu, &use->queued, &use->turns) == 3 && use->turns > 0;
}

bool kernel_is_runnable(pid_t process, pid_t thread)
{
    char text[64];
    int file = kernel_open(process, thread, "stat");
    read_text(file, text, sizeof text);
    kernel_close(file);
    const char *after_name = strrchr(text, ')');
    return after_name && !strncmp(after_name, ") R", 3);
}

/* The kernel has no such figure for one thread, so this is the whole machine's. */
double kernel_stolen_share(void)
{
    static PER_THREAD struct {
        int64_t wall, busy, stolen;
        double share;
    } last;
    int64_t wall = clock_wall(), user, nice, system, stolen;
    if (last.wall && wall - last.wall < STEAL_INTERVAL)
        return last.share;
    last.wall = wall;

    char text[256];
    int file = open_path("/proc/stat");
    read_text(file, text, sizeof text);
    kernel_close(file);
    if (sscanf(text, "cpu %" SCNd64 " %" SCNd64 " %" SCNd64 " %*s %*s %*s %*s %" SCNd64, &user, &nice, &system, &stolen) != 4)
        return 0;
    int64_t ticks = user + nice + system - last.busy;
    last.share = last.busy ? (double)(stolen - last.stolen) / (double)clamp(ticks, FEWEST_TICKS, INT64_MAX) : 0;
    if (!last.busy || ticks > MOST_TICKS) {
        last.busy += ticks;
        last.stolen = stolen;
    }
    return last.share;
}
