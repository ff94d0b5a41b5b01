/* Temporary files, in TMPDIR or else /var/tmp, which unlike /tmp is seldom held in memory. */
#ifndef PAUCA_CLI_SCRATCH_H
#define PAUCA_CLI_SCRATCH_H

#include <limits.h>

#include "base/messages.h"
#include "base/text.h"

typedef struct {
    char text[PATH_MAX];
} scratch_path;

/* Writes the bytes to a new file, which the caller removes. The name is theirs, for messages. */
exit_status scratch_write(span bytes, const char *name, scratch_path *path);

/* Zeros in a mapped file that has no name. Release them with munmap. As allocate does, it ends the
 * program if there is no room. */
void *scratch_map(size_t bytes);

#endif
