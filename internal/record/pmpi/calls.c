/* Follows each call from its beginning to its end: its site, the computing before it, and loops of polls. */
#include "calls.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { EMPTY_LOOP = 1000, LONGEST_NAP = 100000, INTERRUPT_PER_POLL = 20 };

PER_THREAD void *fortran_caller;

static PER_THREAD struct {
    bool is_inside, has_called, has_polled;
    /* `idle` is the time between the present loop's polls that looks like no work, and `streak` counts such gaps in a row. */
    int64_t idle, streak;
} own;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_recording;
static int threads;
/* `compute` awaits the next event, and `polling` is all the time that has been left out as idle. */
static int64_t compute, polling;

struct site {
    struct entry entry;
    int64_t number;
};
static struct table sites;

static void note_site(const struct call *call)
{
    char program[PATH_MAX] = "";
    Dl_info info;
    struct link_map *object;
    if (!dladdr1(call->caller, &info, (void **)&object, RTLD_DL_LINKMAP) || (!*object->l_name && readlink("/proc/self/exe", program, sizeof program - 1) < 0)) {
        log_note("site %s 0 \n", call->name);
        return;
    }
    const char *path = *object->l_name ? object->l_name : program;
    log_note("site %s %ju %.*s\n", call->name, (uintmax_t)((uintptr_t)call->caller - object->l_addr), (int)strcspn(path, "\n"), path);
}

/* One place may call several functions, through a pointer. Addresses leave the top of a key free to tell those apart. */
static int64_t site_of(const struct call *call)
{
    uint64_t key = (uint64_t)(uintptr_t)call->caller ^ (uint64_t)(uintptr_t)call->name << 48;
    struct site *site = (struct site *)table_find(&sites, key);
    if (!site) {
        site = resize(NULL, sizeof *site);
        *site = (struct site){{.key = key}, (int64_t)sites.count};
        table_add(&sites, &site->entry);
        note_site(call);
    }
    return site->number;
}

void calls_start(void)
{
    own.has_called = true;
    threads = 1;
    __atomic_store_n(&is_recording, true, __ATOMIC_RELEASE);
    clock_start();
}

/* Returns the time that was left out of loops of polls. */
int64_t calls_stop(void)
{
    __atomic_store_n(&is_recording, false, __ATOMIC_RELEASE);
    return polling;
}

bool call_begin(struct call *call, const char *name, void *caller)
{
    if (own.is_inside || !__atomic_load_n(&is_recording, __ATOMIC_ACQUIRE))
        return false;
    own.is_inside = true;
    *call = (struct call){.gap = clock_lap(), .name = name, .caller = fortran_caller ? fortran_caller : caller};
    return true;
}

void call_lock(void) { pthread_mutex_lock(&lock); }
void call_unlock(void) { pthread_mutex_unlock(&lock); }

/* A gap between polls is idle if it is an empty loop, mostly asleep, or an interrupt in the midst of an empty loop.
 * An interrupt is small beside the streak before it, unlike the work between rounds of tests of a few requests. */
static bool is_idle(struct lap gap)
{
    int64_t streak = own.streak;
    own.streak = gap.cpu < EMPTY_LOOP ? streak + 1 : 0;
    return own.streak > 0 || (gap.cpu < LONGEST_NAP && (gap.cpu < gap.wall / 2 || gap.cpu < streak * INTERRUPT_PER_POLL));
}

static void count_gap(struct call *call)
{
    if (call->is_poll && own.has_polled && is_idle(call->gap))
        own.idle += call->gap.cpu;
    else
        compute += call->gap.cpu;
}

/* A loop that polls until it succeeds was a wait, which takes as long as the network makes it. One that gave up was not. */
void emit(struct call *call, struct event e)
{
    if (!(e.continues = call->has_event)) {
        count_gap(call);
        *(call->is_poll ? &polling : &compute) += own.idle;
        e.compute = compute;
        compute = own.idle = own.streak = 0;
    }
    call->has_event = true;
    e.site = site_of(call);
    log_event(&e);
}

void emit_unmodelled(struct call *call) { emit(call, (struct event){.kind = UNMODELLED, .took = clock_wall() - call->gap.end}); }

/* A poll that found nothing leaves no event, and any other call at least one. */
void call_end(struct call *call)
{
    if (!own.has_called && ++threads == 2)
        log_note("threaded\n");
    own.has_called = true;
    if (!call->has_event && call->is_poll)
        count_gap(call);
    else if (!call->has_event)
        emit(call, (struct event){.kind = LOCAL});
    own.has_polled = !call->has_event;
    call_unlock();
    own.is_inside = false;
    clock_lap();
}
