#include "library.h"

#include <stdlib.h>

/* The library's messages name the arguments of its functions. The first match counts. */
static const struct {
    const char *theirs, *ours;
} TERMS[] = {
    {"max_residual = ", "the bound "},
    {"max_residual", "--max-residual"},
    {"(noise ", "(--noise "},
    {"solver ", "--solver "},
    {"l1_ratio", "--l1-ratio"},
    {"a penalty_factor of 0", "--keep"},
    {"support positive", "support --positive"},
    {"sample_weight", "--weights"},
    {"X or y", "the data"},
};
enum { TERM_COUNT = sizeof TERMS / sizeof *TERMS };

typedef struct {
    char text[1024];
} explanation;

static explanation in_our_terms(const char *error)
{
    explanation ours = {""};
    for (size_t used = 0; *error && used + 1 < sizeof ours.text;) {
        int k = 0;
        while (k < TERM_COUNT && strncmp(error, TERMS[k].theirs, strlen(TERMS[k].theirs)) != 0)
            k++;
        if (k == TERM_COUNT) {
            ours.text[used++] = *error++;
        } else {
            used +=
                (size_t)snprintf(ours.text + used, sizeof ours.text - used, "%s", TERMS[k].ours);
            error += strlen(TERMS[k].theirs);
        }
    }
    return ours;
}

static bool show_progress(const pauca_progress *progress, void *activity)
{
    progress_show(activity, progress->done, progress->total);
    return true;
}

pauca_context *library_begin(const common_settings *settings, const char *activity)
{
    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        exit(data_error("out of memory"));
    pauca_context_set_threads(ctx, settings->threads);
    pauca_context_set_progress(ctx, show_progress, (void *)activity);
    return ctx;
}

exit_status library_end(pauca_context *ctx, pauca_status outcome, const dataset *data)
{
    progress_clear();
    explanation error = in_our_terms(pauca_context_error(ctx));
    pauca_context_destroy(ctx);
    if (outcome == PAUCA_OK)
        return STATUS_OK;
    if (outcome == PAUCA_INVALID_OPTION)
        return usage_error("%s", error.text);
    return data_error("%s: %s", data->file.input.name, error.text);
}
