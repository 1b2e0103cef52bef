/* Begins and ends the recording, and marks its phases. */
#include "messages.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static int start(int error)
{
    MPI_Comm parent;
    int rank, ranks, threading;
    if (error || REAL(Comm_get_parent)(&parent) || parent != MPI_COMM_NULL)
        return error; /* What a program spawns is another world. */
    REAL(Comm_rank)(MPI_COMM_WORLD, &rank);
    REAL(Comm_size)(MPI_COMM_WORLD, &ranks);
    REAL(Query_thread)(&threading);
    threads_may_overlap = threading == MPI_THREAD_MULTIPLE;
    if (log_open(rank)) {
        log_note("ranks %d\nlibrary %s\n", ranks, library);
        comm_of(MPI_COMM_WORLD);
        calls_start();
    }
    return error;
}

/* One of these may call the other. */
static bool has_begun;

WRAPPER(Init, (int *argc, char ***argv))
{
    if (has_begun)
        return REAL(Init)(argc, argv);
    has_begun = true;
    check_library();
    return start(REAL(Init)(argc, argv));
}

WRAPPER(Init_thread, (int *argc, char ***argv, int required, int *provided))
{
    if (has_begun)
        return REAL(Init_thread)(argc, argv, required, provided);
    has_begun = true;
    check_library();
    return start(REAL(Init_thread)(argc, argv, required, provided));
}

WRAPPER(Finalize, (void))
{
    struct call call;
    if (call_begin(&call, "MPI_Finalize", __builtin_return_address(0))) {
        call_lock();
        call_end(&call);
        log_note("end %" PRId64 " %" PRId64 "\n", clock_other_threads(), calls_stop());
        log_close();
    }
    return REAL(Finalize)();
}

INTERCEPT(Pcontrol, (const int level, ...), (level), , emit(call, (struct event){.kind = MARK, .tag = level > 0 ? level : 0}))
