#include "base/text_index.h"

#include "base/memory.h"

/* The slot that holds key, or the free one where it belongs. */
static text_entry *probe(const text_index *index, span key, uint64_t hash)
{
    uint64_t mask = (uint64_t)index->capacity - 1;
    for (uint64_t slot = hash ^ (hash >> 32);; slot++) {
        text_entry *entry = &index->slots[slot & mask];
        if (!entry->key.begin || (entry->hash == hash && (same_bytes(entry->key, key) ||
                                                          !text_compare_caseless(entry->key, key))))
            return entry;
    }
}

static void grow(text_index *index)
{
    text_index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : 8;
    index->slots = allocate(index->capacity, sizeof *index->slots);
    for (int64_t slot = 0; slot < old.capacity; slot++)
        if (old.slots[slot].key.begin)
            *probe(index, old.slots[slot].key, old.slots[slot].hash) = old.slots[slot];
    free(old.slots);
}

text_entry *text_index_find(const text_index *index, span key)
{
    text_entry *entry = index->count ? probe(index, key, text_hash_caseless(key)) : NULL;
    return entry && entry->key.begin ? entry : NULL;
}

text_entry *text_index_add(text_index *index, span key, int64_t value)
{
    if (2 * index->count >= index->capacity)
        grow(index);
    uint64_t hash = text_hash_caseless(key);
    text_entry *entry = probe(index, key, hash);
    if (!entry->key.begin) {
        *entry = (text_entry){key, hash, value};
        index->count++;
    }
    return entry;
}

void text_index_destroy(text_index *index)
{
    free(index->slots);
    *index = (text_index){0};
}
