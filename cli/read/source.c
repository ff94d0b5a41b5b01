#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool map_file(source *input, int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
        lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    const char *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    input->bytes = (span){bytes, bytes + file.st_size};
    input->mapped = true;
    return true;
}

static exit_status read_stream(source *input, int descriptor)
{
    size_t length = 0, capacity = 0;
    char *bytes = NULL;
    for (;;) {
        if (length == capacity) {
            capacity += capacity / 2 + 65536;
            bytes = reallocate(bytes, capacity);
        }
        ssize_t count = read(descriptor, bytes + length, capacity - length);
        if (count <= 0) {
            input->bytes = (span){bytes, bytes + length};
            return count == 0 ? STATUS_OK
                              : data_error("cannot read %s: %s", input->name, strerror(errno));
        }
        length += (size_t)count;
    }
}

exit_status source_open(source *input, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *input = (source){.name = is_stdin ? "standard input" : path};
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY);
    if (descriptor < 0)
        return data_error("cannot open %s: %s", path, strerror(errno));
    exit_status status = map_file(input, descriptor) ? STATUS_OK : read_stream(input, descriptor);
    if (!is_stdin)
        close(descriptor);
    return status;
}

void source_close(source *input)
{
    if (input->mapped)
        munmap((void *)input->bytes.begin, span_length(input->bytes));
    else
        free((void *)input->bytes.begin);
    *input = (source){.name = input->name};
}

void source_release(const source *input, span part)
{
    if (!input->mapped)
        return;
    const char *page = part.begin - (uintptr_t)part.begin % (uintptr_t)sysconf(_SC_PAGESIZE);
    madvise((void *)page, (size_t)(part.end - page), MADV_DONTNEED);
}

int64_t source_line(const source *input, const char *position)
{
    int64_t line = 1;
    for (const char *at = input->bytes.begin; at < position; at++)
        line += *at == '\n' || (*at == '\r' && (at + 1 == input->bytes.end || at[1] != '\n'));
    return line;
}
