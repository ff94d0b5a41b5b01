/* The bytes of an input file, for any reader. */
#ifndef PAUCA_CLI_SOURCE_H
#define PAUCA_CLI_SOURCE_H

#include "base/messages.h"
#include "base/text.h"

typedef struct {
    const char *name;     /* for messages */
    char *file;           /* the path, without any variable */
    const char *variable; /* NULL, or what followed it */
    span bytes;
    bool mapped;
    int64_t *lines; /* NULL, or if the text was transposed, the line that each column was */
    int64_t line_count;
} source;

/* The file that FILE[:VARIABLE] names. A file whose own name has a colon comes first. The caller
 * frees it. */
char *input_file_of(const char *operand);

/* Whether source_open would find the file. */
bool input_exists(const char *operand);

/* Maps the file of FILE[:VARIABLE], or reads it whole if it is a pipe or gzipped. The path "-" is
 * standard input. Call source_close whatever this returns. */
exit_status source_open(source *input, const char *operand);
void source_close(source *input);

/* Puts a block from allocate in the place of the bytes. */
void source_replace(source *input, char *block, size_t length);

/* Makes the bytes UTF-8. */
exit_status source_decode(source *input, const char *encoding);

/* Says that a part is not needed for now, so that it stops counting as this process's memory.
 * It stays readable. */
void source_release(const source *input, span part);

/* Lets a part of a mapped file be changed in this process alone. Only the pages that are written
 * take memory. */
bool source_make_writable(span part);

/* The line, from 1, of a position. It counts from the start, so it is for messages only. */
int64_t source_line_number(const source *input, const char *position);

/* The same as "line 5", or as "column 5" if the text was transposed. */
typedef struct {
    char text[32];
} line_name;
line_name source_line(const source *input, const char *position);

#endif
