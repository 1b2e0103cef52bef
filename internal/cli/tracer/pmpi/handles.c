/* A library gives one handle to all requests that end at once, so a wait would not tell which of them it is for. */
#include "messages.h"

#include <stdlib.h>

static int query(void *kept, MPI_Status *status)
{
    *status = *(MPI_Status *)kept;
    return status->MPI_ERROR;
}

static int release(void *kept)
{
    free(kept);
    return MPI_SUCCESS;
}

static int cancel(void *kept __attribute__((unused)), int has_ended __attribute__((unused))) { return MPI_SUCCESS; }

/* Swaps a request that has ended for a generalized one that has too, with the same status. */
void make_unique(MPI_Request *handle)
{
    int has_ended = 0;
    MPI_Status status = {0};
    int error = REAL(Test)(handle, &has_ended, &status);
    if (!has_ended)
        return;
    status.MPI_ERROR = error;
    MPI_Status *kept = resize(NULL, sizeof *kept);
    *kept = status;
    REAL(Grequest_start)(query, release, cancel, kept, handle);
    REAL(Grequest_complete)(*handle);
}
