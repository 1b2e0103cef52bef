/* Finds the MPI library's own functions and variables. */
#include "calls.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_ours(void *address)
{
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr((void *)is_ours, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* An interpreter such as Python loads MPI privately, where only a search of each object finds it. */
static void *search_objects(const char *name)
{
    struct link_map *object = NULL;
    void *found = NULL;
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &object);
    for (; object && !found; object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!handle)
            continue;
        if ((found = dlsym(handle, name)) && is_ours(found))
            found = NULL;
        dlclose(handle);
    }
    return found;
}

void *next_function(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found && !(found = search_objects(name))) {
        fprintf(stderr, "cutthrough: this process calls %s, but has no library with it\n", name);
        exit(EXIT_FAILURE);
    }
    return found;
}

/* The program may hold its own copy of a variable, so the search begins there. */
void *variable(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : search_objects(name);
}
