#include "base/parallel.h"

#include "base/memory.h"
#include "base/messages.h"

#ifdef _OPENMP
#include <omp.h>
#define OMP(words) _Pragma(#words)
#else
#define OMP(words)
#define omp_get_max_threads() 1
#define omp_pause_resource_all(kind) 0
#endif

enum { NUMBERS_IN_A_PART = 1 << 14 };

static int limit;

void parallel_set_limit(int threads)
{
    limit = threads;
}

static int threads_for(int64_t tasks)
{
    int most = limit > 0 ? limit : omp_get_max_threads();
    return tasks < 1 ? 1 : tasks < most ? (int)tasks : most;
}

void parallel_for(int64_t tasks, void (*work)(void *user, int64_t task), void *user)
{
    OMP(omp parallel for schedule(dynamic) num_threads(threads_for(tasks)))
    for (int64_t task = 0; task < tasks; task++)
        work(user, task);
}

typedef struct {
    char *bytes;
    size_t length, capacity;
} held_text;

/* open_memstream would do, but takes short writes byte by byte. */
static ssize_t hold(void *cookie, const char *bytes, size_t length)
{
    held_text *text = cookie;
    if (text->length + length > text->capacity) {
        text->capacity = 2 * (text->length + length);
        text->bytes = reallocate(text->bytes, text->capacity);
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    return (ssize_t)length;
}

void parallel_print(FILE *out, int64_t count, int64_t numbers,
                    void (*print)(FILE *out, const void *content, int64_t item),
                    const void *content)
{
    int64_t parts = numbers / NUMBERS_IN_A_PART < count ? numbers / NUMBERS_IN_A_PART : count;
    if (threads_for(parts) == 1) {
        for (int64_t item = 0; item < count && !ferror(out); item++)
            print(out, content, item);
        return;
    }
    int64_t each = count / parts;
    OMP(omp parallel num_threads(threads_for(parts)))
    {
        held_text text = {0};
        FILE *part = fopencookie(&text, "w", (cookie_io_functions_t){.write = hold});
        if (!part)
            exit(data_error("out of memory"));
        OMP(omp for ordered schedule(dynamic))
        for (int64_t first = 0; first < count; first += each) {
            int64_t end = ferror(out) ? first : first + each < count ? first + each : count;
            for (int64_t item = first; item < end; item++)
                print(part, content, item);
            fflush(part);
            OMP(omp ordered)
            if (text.length > 0)
                fwrite(text.bytes, 1, text.length, out);
            text.length = 0;
        }
        fclose(part);
        free(text.bytes);
    }
}

void parallel_rest(void)
{
    (void)omp_pause_resource_all(omp_pause_soft);
}
