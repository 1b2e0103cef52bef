/* Calls that are only counted and timed. Their arguments do not matter, so one signature serves for all. */
#include "calls.h"

#define TIMED(name) INTERCEPT(name, ANY_PARAMETERS, ANY_ARGUMENTS, , emit_unmodelled(call))
#define COUNTED(name) TIMED(name) TIMED(name##_c)

/* One-sided communication */
COUNTED(Put) COUNTED(Get) COUNTED(Accumulate) COUNTED(Get_accumulate) COUNTED(Rput) COUNTED(Rget) COUNTED(Raccumulate)
COUNTED(Rget_accumulate) COUNTED(Win_create) COUNTED(Win_allocate) COUNTED(Win_allocate_shared)
TIMED(Fetch_and_op) TIMED(Compare_and_swap) TIMED(Win_create_dynamic) TIMED(Win_free) TIMED(Win_fence) TIMED(Win_start) TIMED(Win_complete)
TIMED(Win_post) TIMED(Win_wait) TIMED(Win_test) TIMED(Win_lock) TIMED(Win_unlock) TIMED(Win_lock_all) TIMED(Win_unlock_all) TIMED(Win_flush)
TIMED(Win_flush_all) TIMED(Win_flush_local) TIMED(Win_flush_local_all) TIMED(Win_sync) TIMED(Win_set_info)

/* Files */
TIMED(File_open) TIMED(File_close) TIMED(File_delete) TIMED(File_sync) TIMED(File_set_size) TIMED(File_get_size) TIMED(File_preallocate)
TIMED(File_set_view) TIMED(File_set_info) TIMED(File_set_atomicity) TIMED(File_seek_shared) TIMED(File_get_position_shared)
#define ACCESS(verb)                                                                                                   \
    COUNTED(File_##verb) COUNTED(File_##verb##_at) COUNTED(File_##verb##_all) COUNTED(File_##verb##_at_all)            \
    COUNTED(File_i##verb) COUNTED(File_i##verb##_at) COUNTED(File_i##verb##_all) COUNTED(File_i##verb##_at_all)        \
    COUNTED(File_##verb##_shared) COUNTED(File_i##verb##_shared) COUNTED(File_##verb##_ordered)                        \
    COUNTED(File_##verb##_all_begin) COUNTED(File_##verb##_at_all_begin) COUNTED(File_##verb##_ordered_begin)          \
    TIMED(File_##verb##_all_end) TIMED(File_##verb##_at_all_end) TIMED(File_##verb##_ordered_end)
ACCESS(read) ACCESS(write)

/* Other worlds, sessions and partitioned messages */
TIMED(Comm_spawn) TIMED(Comm_spawn_multiple) TIMED(Comm_accept) TIMED(Comm_connect) TIMED(Comm_join) TIMED(Comm_create_from_group)
TIMED(Intercomm_create_from_groups) TIMED(Psend_init) TIMED(Precv_init) TIMED(Pready) TIMED(Pready_range) TIMED(Pready_list) TIMED(Parrived)
