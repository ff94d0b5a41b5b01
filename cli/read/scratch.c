#include "read/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

static int create(scratch_path *path)
{
    snprintf(path->text, sizeof path->text, "%s/pauca-XXXXXX", folder());
    return mkstemp(path->text);
}

exit_status scratch_write(span bytes, const char *name, scratch_path *path)
{
    int descriptor = create(path);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = copy && fwrite(bytes.begin, span_length(bytes), 1, copy) == 1;
    if (copy && fclose(copy) == 0 && written)
        return STATUS_OK;
    exit_status status = data_error("cannot copy %s to %s: %s; set TMPDIR to another folder", name,
                                    folder(), strerror(errno));
    if (descriptor >= 0)
        unlink(path->text);
    return status;
}

void *scratch_map(size_t bytes)
{
    scratch_path path;
    void *block = MAP_FAILED;
    int descriptor = create(&path);
    if (descriptor >= 0 && unlink(path.text) == 0) {
        /* With its space reserved, a full disk is an error here, and no signal later. */
        errno = posix_fallocate(descriptor, 0, (off_t)bytes);
        if (errno == 0)
            block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    }
    if (block == MAP_FAILED)
        exit(data_error("a matrix of %.3g GB fits neither in memory nor in %s: %s; set TMPDIR to "
                        "another folder",
                        (double)bytes / 1e9, folder(), strerror(errno)));
    close(descriptor);
    return block;
}
