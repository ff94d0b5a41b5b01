/* Finds what a mistyped word was meant to be. */
#ifndef PAUCA_CLI_SUGGEST_H
#define PAUCA_CLI_SUGGEST_H

#include "base/text.h"

/* Set typed and leave the rest zero, then offer each candidate. It borrows the texts. */
typedef struct {
    span typed;
    span nearest; /* begin is NULL while no candidate is near */
    int distance; /* 0 if they differ only in letter case, or in `-`, `_`, `.` and spaces */
} suggestion;

void suggestion_offer(suggestion *best, span candidate);

/* The end of a message: "", or `; did you mean "name"?`. */
typedef struct {
    char text[sizeof(excerpt) + 24];
} suggestion_words;
suggestion_words suggestion_phrase(const suggestion *best);

#endif
