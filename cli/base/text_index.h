/* A hash table from texts, in any letter case, to numbers. It borrows its keys. */
#ifndef PAUCA_CLI_TEXT_INDEX_H
#define PAUCA_CLI_TEXT_INDEX_H

#include "base/text.h"

typedef struct {
    span key; /* begin is NULL in a free slot */
    uint64_t hash;
    int64_t value;
} text_entry;

/* All zeros is an empty index. */
typedef struct {
    text_entry *slots;
    int64_t capacity, count;
    bool codes_keep_case; /* keys such as M, Aa and AaBb differ by it */
} text_index;

/* The entry of key, or NULL. */
text_entry *text_index_find(const text_index *index, span key);

/* The entry of key, added with the given value if there was none. Valid until the next call. */
text_entry *text_index_add(text_index *index, span key, int64_t value);

void text_index_destroy(text_index *index);

#endif
