#include "base/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number_text.h"
#include "read/source.h"

typedef struct {
    char text[2 * PATH_MAX];
} file_path;

static exit_status cannot_write(const char *path)
{
    return data_error("cannot write %s: %s", path, strerror(errno));
}

/* The absolute path without links, of a file that need not exist. Its folder must. */
static bool resolve(const char *path, file_path *resolved)
{
    if (realpath(path, resolved->text))
        return true;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (errno != ENOENT || !*name)
        return false;
    file_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(name - path), path);
    if (!realpath(folder.text, resolved->text))
        return false;
    size_t length = strlen(resolved->text);
    snprintf(resolved->text + length, sizeof resolved->text - length, "/%s", name);
    return true;
}

static bool is_input(const struct stat *file, const char *input)
{
    if (!input)
        return false;
    struct stat other;
    char *path = input_file_of(input);
    bool found = (is_standard_stream(path) ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0;
    free(path);
    return found && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

exit_status output_check(const char *option, const char *path, const char *const *inputs,
                         int input_count)
{
    static const char *const others[] = {".npy", ".npz",  ".mtx", ".mat",  ".h5",  ".png",
                                         ".jpg", ".jpeg", ".tif", ".tiff", ".wav", ".pdf",
                                         ".xls", ".xlsx", ".gz",  ".zip"};
    exit_status status = output_check_any(option, path, inputs, input_count);
    const char *ending = path && !status ? strrchr(path, '.') : NULL;
    for (size_t k = 0; ending && k < sizeof others / sizeof *others; k++)
        if (text_compare_caseless(span_of(ending), span_of(others[k])) == 0)
            return usage_error(
                "%s: %s has the ending of another format than is written there; see --help", option,
                path);
    return status;
}

exit_status output_check_any(const char *option, const char *path, const char *const *inputs,
                             int input_count)
{
    if (!path || is_standard_stream(path))
        return STATUS_OK;
    struct stat file;
    if (stat(path, &file) == 0) {
        for (int k = 0; k < input_count; k++)
            if (S_ISREG(file.st_mode) && is_input(&file, inputs[k]))
                return usage_error("%s: %s is an input, which is never overwritten", option, path);
        errno = EISDIR;
        if (S_ISDIR(file.st_mode) || access(path, W_OK) != 0)
            return cannot_write(path);
        if (!S_ISREG(file.st_mode))
            return STATUS_OK;
    }
    file_path resolved;
    return resolve(path, &resolved) && access(dirname(resolved.text), W_OK) == 0
               ? STATUS_OK
               : cannot_write(path);
}

bool outputs_collide(const char *first, const char *second)
{
    file_path a, b;
    if (is_standard_stream(first) || is_standard_stream(second))
        return strcmp(first, second) == 0;
    return resolve(first, &a) && resolve(second, &b) && strcmp(a.text, b.text) == 0;
}

static bool print_and_close(FILE *out, void (*print)(FILE *, const void *), const void *content)
{
    if (!out)
        return false;
    print(out, content);
    bool printed = !ferror(out);
    return fclose(out) == 0 && printed;
}

static mode_t mode_of_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static file_path draft;

static void abandon_draft(int signal_number)
{
    unlink(draft.text);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* So that an interrupted write leaves no hidden file behind. An ignored signal stays ignored. */
static void on_ending_signals(void (*handler)(int))
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    for (size_t k = 0; k < sizeof endings / sizeof *endings; k++)
        if (signal(endings[k], handler) == SIG_IGN)
            signal(endings[k], SIG_IGN);
}

static exit_status write_whole(const char *path, void (*print)(FILE *out, const void *content),
                               const void *content)
{
    if (is_standard_stream(path)) {
        print(stdout, content);
        return fflush(stdout) == 0 && !ferror(stdout) ? STATUS_OK
                                                      : STATUS_BAD_DATA; /* main says why */
    }
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) /* a pipe or a device cannot be replaced */
        return print_and_close(fopen(path, "w"), print, content) ? STATUS_OK : cannot_write(path);

    file_path target;
    if (!resolve(path, &target))
        return cannot_write(path);
    snprintf(draft.text, sizeof draft.text, "%.*s/.pauca-XXXXXX",
             (int)(strrchr(target.text, '/') - target.text), target.text);
    int descriptor = mkstemp(draft.text);
    if (descriptor < 0)
        return cannot_write(path);
    on_ending_signals(abandon_draft);
    fchmod(descriptor, exists ? file.st_mode & 0777 : mode_of_new_files());
    bool written = print_and_close(fdopen(descriptor, "w"), print, content) &&
                   rename(draft.text, target.text) == 0;
    exit_status status = written ? STATUS_OK : cannot_write(path);
    if (!written)
        unlink(draft.text);
    on_ending_signals(SIG_DFL);
    return status;
}

exit_status output_write(const char *path, void (*print)(FILE *out, const void *content),
                         const void *content)
{
    /* A bar would run into text that reaches the terminal, even by way of a pipe. */
    struct stat file;
    if ((is_standard_stream(path) ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) != 0 ||
        S_ISREG(file.st_mode))
        progress_show("writing", 0, 0, "");
    else
        progress_clear();
    exit_status status = write_whole(path, print, content);
    progress_clear();
    return status;
}

void csv_print_number(FILE *out, double value, char after)
{
    char text[LONGEST_FORMATTED + 1];
    char *end = isnan(value) ? stpcpy(text, "NaN") : format_double(text, value + 0.0);
    *end++ = after;
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
}

void csv_print_count(FILE *out, int64_t count, char after)
{
    char text[LONGEST_FORMATTED + 1];
    char *end = format_count(text, (uint64_t)count);
    *end++ = after;
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
}

/* A sign alone, or before a plain number, is none. */
static bool could_be_formula(span text)
{
    if (span_length(text) < 2 || !strchr("=+-@\t\r\n", *text.begin))
        return false;
    const char *at = text.begin + 1;
    while (at < text.end && (is_digit(*at) || *at == '.'))
        at++;
    return at < text.end || (*text.begin != '+' && *text.begin != '-');
}

/* Asking for each cell would cost more than printing it. */
static bool shows_on_terminal(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = isatty(STDOUT_FILENO);
    return answer;
}

void csv_print_text(FILE *out, span text)
{
    bool plain = !could_be_formula(text);
    for (const char *at = text.begin; plain && at < text.end; at++)
        plain = (unsigned char)*at >= ' ' && !strchr("\",;", *at);
    if (!plain)
        fputs(could_be_formula(text) ? "\"'" : "\"", out);
    while (text.begin < text.end) {
        const char *quote = memchr(text.begin, '"', span_length(text));
        span part = {text.begin, quote ? quote + 1 : text.end};
        if (out == stdout && shows_on_terminal())
            text_print(out, part);
        else
            fwrite(part.begin, 1, span_length(part), out);
        if (quote)
            fputc('"', out);
        text.begin = part.end;
    }
    if (!plain)
        fputc('"', out);
}
