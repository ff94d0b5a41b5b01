#include "base/text_index.h"

#include "base/memory.h"

/* It is ASCII, and it has one letter, or they come in pairs as those of AaBb do. */
static bool is_code(span key)
{
    int64_t letters = 0;
    int last = 0;
    bool paired = true;
    for (; key.begin < key.end && paired; key.begin++) {
        int folded = (unsigned char)*key.begin | 32;
        if (folded >= 0x80)
            return false;
        if (folded >= 'a' && folded <= 'z') {
            paired &= letters++ % 2 == 0 || folded == last;
            last = folded;
        }
    }
    return paired && (letters == 1 || letters % 2 == 0);
}

static bool is_same_key(const text_index *index, span a, span b)
{
    return same_bytes(a, b) ||
           (!(index->codes_keep_case && is_code(a)) && text_compare_caseless(a, b) == 0);
}

/* The slot that holds key, or the free one where it belongs. */
static text_entry *probe(const text_index *index, span key, uint64_t hash)
{
    uint64_t mask = (uint64_t)index->capacity - 1;
    for (uint64_t slot = hash ^ (hash >> 32);; slot++) {
        text_entry *entry = &index->slots[slot & mask];
        if (!entry->key.begin || (entry->hash == hash && is_same_key(index, entry->key, key)))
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
