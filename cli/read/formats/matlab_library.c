#include "read/formats/matlab_library.h"

#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

#include "read/scratch.h"

static char first_error[200];

static void keep_error(int level, char *text)
{
    if (level <= MATIO_LOG_LEVEL_CRITICAL && !*first_error)
        snprintf(first_error, sizeof first_error, "%.*s", (int)strcspn(text, "\n"), text);
}

exit_status matlab_check(const char *name, bool succeeded)
{
    if (succeeded && !*first_error)
        return STATUS_OK;
    return data_error("%s is a MATLAB file that is damaged or cut short%s%s", name,
                      *first_error ? ": " : "", first_error);
}

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE};
enum { FAULT_COUNT = sizeof FAULTS / sizeof *FAULTS };
static struct sigaction usual_actions[FAULT_COUNT];
static char last_words[256];

static void report_crash(int number)
{
    (void)number;
    _exit(write(STDERR_FILENO, last_words, strlen(last_words)) < 0 ? EXIT_FAILURE
                                                                   : STATUS_BAD_DATA);
}

/* HDF5 crashes on some damaged files, which must still be named. */
static void expect_crashes(const char *name)
{
    snprintf(last_words, sizeof last_words,
             "pauca: error: %s is a MATLAB file that is damaged: libmatio crashed on it\n",
             text_excerpt(span_of(name)).text);
    for (int k = 0; k < FAULT_COUNT; k++)
        sigaction(FAULTS[k], &(struct sigaction){.sa_handler = report_crash}, &usual_actions[k]);
}

void matlab_close(matlab_file *mat)
{
    if (mat->file)
        mat->close(mat->file);
    for (int k = 0; k < FAULT_COUNT; k++)
        sigaction(FAULTS[k], &usual_actions[k], NULL);
}

/* libmatio reads only files with names. */
static exit_status open_copy(matlab_file *mat, __typeof__(Mat_Open) *open_file, const source *input)
{
    scratch_path path;
    if (scratch_write(input->bytes, input->name, &path))
        return STATUS_BAD_DATA;
    mat->file = open_file(path.text, MAT_ACC_RDONLY);
    unlink(path.text);
    return STATUS_OK;
}

#define FIND(function) ((__typeof__(function) *)dlsym(library, #function))

exit_status matlab_open(matlab_file *mat, const source *input)
{
    void *library = dlopen(MATIO_SONAME, RTLD_LAZY);
    if (!library)
        return data_error("%s is a MATLAB file, which needs libmatio: %s", input->name, dlerror());
    *mat = (matlab_file){.close = FIND(Mat_Close),
                         .next_info = FIND(Mat_VarReadNextInfo),
                         .info = FIND(Mat_VarReadInfo),
                         .read_data = FIND(Mat_VarReadDataAll),
                         .free_variable = FIND(Mat_VarFree)};
    *first_error = '\0';
    FIND(Mat_LogInitFunc)("pauca", keep_error);
    expect_crashes(input->name);
    exit_status status = STATUS_OK;
    if (input->mapped && strcmp(input->file, "-") != 0)
        mat->file = FIND(Mat_Open)(input->file, MAT_ACC_RDONLY);
    else
        status = open_copy(mat, FIND(Mat_Open), input);
    if (mat->file)
        return STATUS_OK;
    matlab_close(mat);
    return status ? status : matlab_check(input->name, false);
}
