/* Writes a rank's two files in the shared folder: RANK.events, and RANK.notes with a line for all else.
 * Events go to mapped memory, so that they outlive a crash or a kill. A zero byte follows the last. */
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WINDOW = 256 << 10, FIELDS = 11, LONGEST_NUMBER = 10, CONTINUES = 0x80 };

static const char *folder;
static int events = -1, notes = -1;
static bool is_open, is_closed;
static char rank_name[16];
/* The window shows the file from `start` to its end, and is full up to `used`. */
static unsigned char *window;
static off_t start;
static size_t size, used;

static int open_file(const char *name, const char *suffix, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s", folder, name, suffix);
    return open(path, O_RDWR | O_CLOEXEC | flags, 0666);
}

static int create(const char *name, const char *suffix) { return open_file(name, suffix, O_CREAT | O_EXCL); }

/* The first rank to meet a kind of trouble leaves a file of that name, which even a full disk usually allows. */
void log_trouble(const char *name, const char *text)
{
    int file = (folder = getenv("CUTTHROUGH_RECORD")) ? create(name, "trouble") : -1;
    if (file >= 0) {
        dprintf(file, "%s", text);
        close(file);
    } else if (errno != EEXIST) {
        fprintf(stderr, "cutthrough: cannot record in %s: %s\n", folder ? folder : "any folder", text);
    }
}

/* The program goes on unrecorded. */
static bool give_up(void)
{
    char name[32];
    snprintf(name, sizeof name, "errno-%d", errno);
    log_trouble(name, strerror(errno));
    return is_open = false;
}

/* A write past `ulimit -f` would kill the program. */
static ssize_t write_zeros(off_t at)
{
    static char zeros[64 << 10];
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && (rlim_t)at >= limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }
    return pwrite(events, zeros, sizeof zeros, at);
}

/* Zeros are written first, since a store to a mapped page that the disk has no room for would kill the program. */
static bool move_window(size_t room)
{
    off_t end = start + (off_t)size;
    if (window)
        munmap(window, size);
    window = NULL;
    size_t passed = used - used % (size_t)sysconf(_SC_PAGESIZE);
    start += (off_t)passed;
    used -= passed;
    for (ssize_t written; end < start + (off_t)(used + room + WINDOW); end += written)
        if ((written = write_zeros(end)) < 0)
            return give_up();
    size = (size_t)(end - start);
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, events, start);
    if (mapped == MAP_FAILED)
        return give_up();
    window = mapped;
    return true;
}

bool log_open(int rank)
{
    snprintf(rank_name, sizeof rank_name, "%d", rank);
    if (!(folder = getenv("CUTTHROUGH_RECORD")))
        return false;
    if ((notes = create(rank_name, "notes")) < 0 && errno == EEXIST) {
        log_trouble("twice", rank_name);
        return false;
    }
    if (notes < 0 || (events = create(rank_name, "events")) < 0)
        return give_up();
    return is_open = move_window(0);
}

void log_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_open && vdprintf(notes, format, arguments) < 0)
        give_up();
    va_end(arguments);
}

static unsigned char *put_unsigned(unsigned char *at, uint64_t n)
{
    for (; n >= 0x80; n >>= 7)
        *at++ = (unsigned char)(n | 0x80);
    *at++ = (unsigned char)n;
    return at;
}

static unsigned char *put_signed(unsigned char *at, int64_t n) { return put_unsigned(at, (uint64_t)n << 1 ^ (uint64_t)(n >> 63)); }

void log_event(const struct event *e)
{
    const int64_t fields[FIELDS] = {e->compute, e->site, e->comm, e->peer, e->tag, e->bytes, e->request, e->op, e->took, e->length, e->blocked};
    size_t room = (size_t)(1 + FIELDS + e->length) * LONGEST_NUMBER;
    if (!is_open || (used + room > size && !move_window(room)))
        return;
    unsigned mask = 0;
    for (int i = 0; i < FIELDS; i++)
        mask |= (unsigned)(fields[i] != 0) << i;
    unsigned char *at = put_unsigned(window + used + 1, mask);
    for (int i = 0; i < FIELDS; i++)
        if (fields[i])
            at = put_signed(at, fields[i]);
    for (int64_t i = 0; i < e->length; i++)
        at = put_signed(at, e->list[i]);
    /* The first byte comes last, so that a kill leaves no half of an event. */
    __atomic_store_n(window + used, (unsigned char)(e->kind | (e->continues ? CONTINUES : 0)), __ATOMIC_RELEASE);
    used = (size_t)(at - window);
}

/* A networked file system may report a full disk only now. */
void log_close(void)
{
    if (is_open && (munmap(window, size) || ftruncate(events, start + (off_t)used) || close(events) || close(notes)))
        give_up();
    is_closed = is_open;
    is_open = false;
    window = NULL;
    size = used;
}

/* A program may begin another session after it has ended the last. */
void log_reopen(void)
{
    if (!is_closed)
        return;
    is_closed = false;
    notes = open_file(rank_name, "notes", O_APPEND);
    events = open_file(rank_name, "events", 0);
    is_open = notes < 0 || events < 0 ? give_up() : move_window(0);
    log_note("again\n");
}
