#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "read/limits.h"
#include "read/records.h"

enum { FIRST_BLOCK = 1 << 16 };

typedef struct {
    char *bytes;
    size_t length, capacity;
} growing_buffer;

/* The numbers in it will need memory too, so it may fill only half. */
static exit_status make_room(growing_buffer *buffer, const char *name)
{
    if (buffer->length < buffer->capacity)
        return STATUS_OK;
    /* No format starts so. Stopping here spares reading to the limit. */
    if (buffer->length == FIRST_BLOCK && !buffer->bytes[0] &&
        memcmp(buffer->bytes, buffer->bytes + 1, FIRST_BLOCK - 1) == 0)
        return data_error("%s holds no table or array: it starts with nothing but zero bytes",
                          name);
    if (check_memory(name, 2 * (double)buffer->length))
        return STATUS_BAD_DATA;
    buffer->capacity += buffer->capacity / 4 + FIRST_BLOCK;
    buffer->bytes = reallocate(buffer->bytes, buffer->capacity);
    return STATUS_OK;
}

static bool map_file(source *input, int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
        lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    const char *bytes =
        mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    input->bytes = (span){bytes, bytes + file.st_size};
    input->mapped = true;
    return true;
}

static exit_status read_stream(source *input, int descriptor)
{
    growing_buffer buffer = {0};
    exit_status status;
    while (!(status = make_room(&buffer, input->name))) {
        ssize_t count =
            read(descriptor, buffer.bytes + buffer.length, buffer.capacity - buffer.length);
        if (count < 0)
            status = data_error("cannot read %s: %s", input->name, strerror(errno));
        if (count <= 0)
            break;
        buffer.length += (size_t)count;
    }
    source_replace(input, buffer.bytes, buffer.length);
    return status;
}

static bool is_gzip(span bytes)
{
    return span_starts_with(bytes, "\x1F\x8B");
}

static uInt at_most_uint(size_t count)
{
    return count < UINT_MAX ? (uInt)count : UINT_MAX;
}

static exit_status inflate_members(const source *input, z_stream *stream, growing_buffer *buffer)
{
    for (span rest = input->bytes; !make_room(buffer, input->name);) {
        stream->next_in = (const Bytef *)rest.begin;
        stream->avail_in = at_most_uint(span_length(rest));
        stream->next_out = (Bytef *)buffer->bytes + buffer->length;
        stream->avail_out = at_most_uint(buffer->capacity - buffer->length);
        int outcome = inflate(stream, Z_NO_FLUSH);
        source_release(input, (span){rest.begin, (const char *)stream->next_in});
        rest.begin = (const char *)stream->next_in;
        buffer->length = (size_t)((char *)stream->next_out - buffer->bytes);
        if (buffer->length > FREE_GZIP_BYTES &&
            buffer->length / MOST_GZIP_RATIO > (size_t)(rest.begin - input->bytes.begin))
            return data_error(
                "%s expands past the limit of %d times its size; if it is sound, unpack it first",
                input->name, MOST_GZIP_RATIO);
        if (outcome == Z_STREAM_END) { /* another member may follow, or padding */
            while (rest.begin < rest.end && !*rest.begin)
                rest.begin++;
            if (rest.begin == rest.end)
                return STATUS_OK;
            inflateReset(stream);
        } else if (outcome != Z_OK) {
            return data_error("%s is a damaged gzip file: %s", input->name,
                              stream->msg ? stream->msg : "it is cut short");
        }
    }
    return STATUS_BAD_DATA;
}

static exit_status gunzip(source *input)
{
    const int gzip_header = 16;
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + gzip_header) != Z_OK)
        return data_error("out of memory");
    growing_buffer buffer = {0};
    exit_status status = inflate_members(input, &stream, &buffer);
    inflateEnd(&stream);
    source_replace(input, buffer.bytes, buffer.length);
    return status;
}

char *input_file_of(const char *operand)
{
    const char *colon = strrchr(operand, ':');
    bool whole = !colon || colon == operand || !colon[1] || access(operand, F_OK) == 0;
    return copy_text(whole ? span_of(operand) : (span){operand, colon});
}

bool input_exists(const char *operand)
{
    char *file = input_file_of(operand);
    struct stat found;
    bool exists = strcmp(file, "-") == 0 || (stat(file, &found) == 0 && !S_ISDIR(found.st_mode));
    free(file);
    return exists;
}

exit_status source_open(source *input, const char *operand)
{
    char *file = input_file_of(operand);
    const char *rest = operand + strlen(file);
    bool is_stdin = strcmp(file, "-") == 0;
    *input = (source){is_stdin ? "standard input" : operand, file, *rest ? rest + 1 : NULL};
    int descriptor = is_stdin ? STDIN_FILENO : open(file, O_RDONLY);
    if (descriptor < 0)
        return data_error("cannot open %s: %s", operand, strerror(errno));
    exit_status status = map_file(input, descriptor) ? STATUS_OK : read_stream(input, descriptor);
    if (!is_stdin)
        close(descriptor);
    return !status && is_gzip(input->bytes) ? gunzip(input) : status;
}

void source_replace(source *input, char *block, size_t length)
{
    if (input->mapped)
        munmap((void *)input->bytes.begin, span_length(input->bytes));
    else
        free((void *)input->bytes.begin);
    input->bytes = (span){block, block ? block + length : NULL};
    input->mapped = false;
}

void source_close(source *input)
{
    source_replace(input, NULL, 0);
    free(input->file);
    free(input->lines);
    *input = (source){.name = input->name};
}

exit_status source_decode(source *input, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return usage_error("--encoding: %s is unknown; iconv -l lists the names",
                           text_excerpt(span_of(encoding)).text);
    size_t left = span_length(input->bytes), room = 4 * left + 1;
    char *next_in = (char *)input->bytes.begin, *text = reallocate(NULL, room), *next_out = text;
    bool failed = iconv(converter, &next_in, &left, &next_out, &room) == (size_t)-1;
    iconv_close(converter);
    source_replace(input, text, (size_t)(next_out - text));
    if (failed)
        return data_error("%s, %s: the text is not in the --encoding %s", input->name,
                          source_line(input, input->bytes.end).text, encoding);
    return STATUS_OK;
}

static span from_page_start(span part)
{
    part.begin -= (uintptr_t)part.begin % (uintptr_t)sysconf(_SC_PAGESIZE);
    return part;
}

void source_release(const source *input, span part)
{
    if (!input->mapped)
        return;
    part = from_page_start(part);
    madvise((void *)part.begin, span_length(part), MADV_DONTNEED);
}

bool source_make_writable(span part)
{
    part = from_page_start(part);
    return mprotect((void *)part.begin, span_length(part), PROT_READ | PROT_WRITE) == 0;
}

int64_t source_line_number(const source *input, const char *position)
{
    int64_t line = 1;
    for (const char *at = input->bytes.begin;
         (at = find_line_break_or('\n', at, position)) < position; at++)
        line += *at == '\n' || at + 1 == input->bytes.end || at[1] != '\n';
    return line;
}

line_name source_line(const source *input, const char *position)
{
    line_name line;
    snprintf(line.text, sizeof line.text, "%s %" PRId64, input->lines ? "column" : "line",
             source_line_number(input, position));
    return line;
}
