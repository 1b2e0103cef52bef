/* A hash table of entries that their owners allocate. */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct bucket {
    struct entry *first, *last;
};

void *resize(void *memory, size_t bytes)
{
    if (!(memory = realloc(memory, bytes ? bytes : 1))) {
        fputs("cutthrough: the recorder is out of memory\n", stderr);
        abort();
    }
    return memory;
}

static struct bucket *bucket_of(const struct table *t, uint64_t key)
{
    return &t->buckets[(key * 0x9e3779b97f4a7c15u >> 32) & (t->size - 1)];
}

static void grow(struct table *t)
{
    struct table old = *t;
    *t = (struct table){.size = old.size ? 4 * old.size : 64};
    t->buckets = memset(resize(NULL, t->size * sizeof *t->buckets), 0, t->size * sizeof *t->buckets);
    for (size_t i = 0; i < old.size; i++)
        for (struct entry *e = old.buckets[i].first, *next; e; e = next) {
            next = e->next;
            table_add(t, e);
        }
    free(old.buckets);
}

void table_add(struct table *t, struct entry *e)
{
    if (t->count == t->size)
        grow(t);
    struct bucket *b = bucket_of(t, e->key);
    *(b->last ? &b->last->next : &b->first) = e;
    b->last = e;
    e->next = NULL;
    t->count++;
}

struct entry *table_find(const struct table *t, uint64_t key)
{
    struct entry *e = t->size ? bucket_of(t, key)->first : NULL;
    while (e && e->key != key)
        e = e->next;
    return e;
}

void table_remove(struct table *t, struct entry *e)
{
    struct bucket *b = bucket_of(t, e->key);
    struct entry *before = NULL, **link = &b->first;
    for (; *link != e; link = &before->next)
        before = *link;
    *link = e->next;
    if (b->last == e)
        b->last = before;
    t->count--;
}
