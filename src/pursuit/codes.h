/* Builds a pauca_codes, a vector at a time. */
#ifndef PAUCA_PURSUIT_CODES_H
#define PAUCA_PURSUIT_CODES_H

#include "core/memory.h"

/* Starts as zeros. */
typedef struct {
    pauca_codes codes;
    int64_t capacity, entry_capacity;
} pc_code_list;

void pc_code_list_free(pc_code_list *list);

/* Makes room for so many more vectors and non-zeros. */
bool pc_code_list_reserve(pauca_context *ctx, pc_code_list *list, int64_t vectors, int64_t entries);

/* Where the next vector's non-zeros go. */
static inline int64_t pc_code_list_end(const pc_code_list *list)
{
    return list->codes.count ? list->codes.starts[list->codes.count] : 0;
}

/* Ends a vector whose non-zeros are in place. */
void pc_code_list_push(pc_code_list *list, const pauca_code_report *report);

/* Moves all of `from` to the end of `to`. */
bool pc_code_list_drain(pauca_context *ctx, pc_code_list *to, pc_code_list *from);

/* Hands the vectors to the caller, and leaves the list empty. */
bool pc_code_list_release(pauca_context *ctx, pc_code_list *list, pauca_codes **codes);

#endif
