/* The program's own threads, for reading and printing. The library has others. */
#ifndef PAUCA_CLI_PARALLEL_H
#define PAUCA_CLI_PARALLEL_H

#include <stdint.h>
#include <stdio.h>

/* 0, as at first, is OpenMP's limit. */
void parallel_set_limit(int threads);

/* Calls work for each task, in any order. */
void parallel_for(int64_t tasks, void (*work)(void *user, int64_t task), void *user);

/* Prints the items from 0 to count - 1 in order, although print may be at work on several at once.
 * They hold so many numbers in all. */
void parallel_print(FILE *out, int64_t count, int64_t numbers,
                    void (*print)(FILE *out, const void *content, int64_t item),
                    const void *content);

/* Ends the idle threads, which would otherwise spin beside the library's. */
void parallel_rest(void);

#endif
