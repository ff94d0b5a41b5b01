/* The bytes of an input file, for any reader. */
#ifndef PAUCA_CLI_SOURCE_H
#define PAUCA_CLI_SOURCE_H

#include "base/messages.h"
#include "base/text.h"

typedef struct {
    const char *name; /* for messages */
    span bytes;
    bool mapped;
} source;

/* Maps the file, or reads it whole if it is a pipe. The path "-" is standard input. */
exit_status source_open(source *input, const char *path);
void source_close(source *input);

/* Says that a part is not needed for now, so that it stops counting as this process's memory.
 * It stays readable. */
void source_release(const source *input, span part);

/* The line, from 1, of a position. It counts from the start, so it is for messages only. */
int64_t source_line(const source *input, const char *position);

#endif
