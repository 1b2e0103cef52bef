/* Begins the recording when MPI_Init or a session first starts MPI, ends it when nothing is left of those, and marks its phases. */
#include "messages.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* AddressSanitizer otherwise stops a program in which another library is preloaded. */
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

/* The longest of any MPI's, since the program's may not be the one that this was built for. */
static char library[16384];

/* The two families disagree even on the size of a handle, so a program of the other cannot be left to go on. */
static void check_library(void)
{
#ifdef OPEN_MPI
    const bool is_for_open_mpi = true;
#else
    const bool is_for_open_mpi = false;
#endif
    int length;
    REAL(Get_library_version)(library, &length);
    library[strcspn(library, ",\n")] = '\0';
    if (is_for_open_mpi != (variable("ompi_mpi_comm_world") != NULL)) {
        log_trouble("mismatch", library);
        exit(EXIT_FAILURE);
    }
}

/* MPI_Init and each session have a group of all the ranks, which lasts only as long as they do. */
static struct opening {
    struct opening *next;
    uint64_t key;
    MPI_Group world;
} *openings;

/* This is the key of MPI_Init, and of no session. */
#define WORLD_MODEL 0

static bool has_prepared, has_started;

MPI_Group world_group(void) { return openings->world; }

/* Traces are passed on, so they get neither the program's folder nor its arguments. */
static void note_program(void)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0 && strrchr(path, '/')) {
        const char *name = strrchr(path, '/') + 1;
        log_note("program %.*s\n", (int)strcspn(name, "\n"), name);
    }
}

static void start_recording(MPI_Group world)
{
    int rank, ranks;
    REAL(Group_rank)(world, &rank);
    REAL(Group_size)(world, &ranks);
    if (log_open(rank)) {
        log_note("ranks %d\nlibrary %s\n", ranks, library);
        note_program();
        calls_start();
    }
}

static void add_opening(uint64_t key, MPI_Group world)
{
    struct opening *new = resize(NULL, sizeof *new);
    *new = (struct opening){openings, key, world};
    openings = new;
    if (!has_started)
        start_recording(world);
    has_started = true;
}

static void open_world(void)
{
    MPI_Comm parent;
    MPI_Group world;
    int threading;
    if (REAL(Comm_get_parent)(&parent) || parent != MPI_COMM_NULL) {
        has_started = true; /* What a program spawns is another world. */
        return;
    }
    REAL(Query_thread)(&threading);
    threads_may_overlap |= threading == MPI_THREAD_MULTIPLE;
    REAL(Comm_group)(MPI_COMM_WORLD, &world);
    add_opening(WORLD_MODEL, world);
}

/* Returns whether the call is recorded, which the first is not. */
static bool begin_opening(struct call *call, const char *name, void *caller)
{
    if (!has_prepared) {
        has_prepared = true;
        check_library();
        workers_prepare();
    }
    bool is_recorded = call_begin(call, name, caller);
    is_inside = true;
    return is_recorded;
}

/* One of these may call another. */
#define OPENER(name, parameters, arguments, opening)                                       \
    WRAPPER(MPI_##name, parameters)                                                        \
    {                                                                                      \
        if (is_inside)                                                                     \
            return REAL(name) arguments;                                                   \
        struct call call;                                                                  \
        bool is_recorded = begin_opening(&call, "MPI_" #name, __builtin_return_address(0)); \
        int error = REAL(name) arguments;                                                  \
        call_lock();                                                                       \
        if (!error) {                                                                      \
            log_reopen();                                                                  \
            opening;                                                                       \
        }                                                                                  \
        if (is_recorded)                                                                   \
            call_end(&call);                                                               \
        else                                                                               \
            call_unlock();                                                                 \
        is_inside = false;                                                                 \
        return error;                                                                      \
    }

static void remove_opening(uint64_t key)
{
    struct opening **link = &openings;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    struct opening *old = *link;
    if (old) {
        *link = old->next;
        REAL(Group_free)(&old->world);
        free(old);
    }
}

/* The trace is whole before MPI ends, since that may hang or crash. */
static void begin_closing(const char *name, void *caller, uint64_t key)
{
    struct call call;
    bool is_recorded = call_begin(&call, name, caller);
    if (is_recorded) {
        call_lock();
        call_end(&call);
    }
    is_inside = true;
    call_lock();
    if (openings && !openings->next)
        finish_copied_sends();
    remove_opening(key);
    if (is_recorded && !openings) {
        calls_note_end();
        log_close();
    }
    call_unlock();
}

#define CLOSER(name, parameters, arguments, key)                        \
    WRAPPER(MPI_##name, parameters)                                     \
    {                                                                   \
        if (is_inside)                                                  \
            return REAL(name) arguments;                                \
        begin_closing("MPI_" #name, __builtin_return_address(0), key);  \
        int error = REAL(name) arguments;                               \
        clock_lap(); /* The real call is no part of the next gap. */    \
        is_inside = false;                                              \
        return error;                                                   \
    }

OPENER(Init, (int *argc, char ***argv), (argc, argv), open_world())
OPENER(Init_thread, (int *argc, char ***argv, int required, int *provided), (argc, argv, required, provided), open_world())
CLOSER(Finalize, (void), (), WORLD_MODEL)

#ifdef HAS_MPI_4
static void open_session(MPI_Session session)
{
    MPI_Group world;
    /* Each session has a level of threading of its own. The path for overlapping threads suits them all. */
    threads_may_overlap = true;
    if (!REAL(Group_from_session_pset)(session, "mpi://WORLD", &world))
        add_opening(KEY(session), world);
}

OPENER(Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session), (info, handler, session), open_session(*session))
CLOSER(Session_finalize, (MPI_Session *session), (session), KEY(*session))
#endif

INTERCEPT(Pcontrol, (const int level, ...), (level), , emit(call, (struct event){.kind = MARK, .tag = level > 0 ? level : 0}))
