#include "library.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
    const char *activity;
    int64_t done_before, total; /* total is 0 if the call is the whole job */
    char detail[32];
} job_progress;

static job_progress job;

static bool show_progress(const pauca_progress *progress, void *user)
{
    job_progress *shown = user;
    /* No share of a single problem is known to be done, but its gap is. */
    if (progress->total <= 1 && progress->objective > 0)
        snprintf(shown->detail, sizeof shown->detail, "relative gap %.0e",
                 progress->gap / progress->objective);
    int64_t total = shown->total > 0 ? shown->total : progress->total;
    progress_show(shown->activity, shown->done_before + progress->done, total > 1 ? total : 0,
                  shown->detail);
    return true;
}

pauca_context *library_begin(const common_settings *settings, const char *activity)
{
    parallel_rest();
    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        exit(data_error("out of memory"));
    pauca_context_set_threads(ctx, settings->threads);
    pauca_context_set_device(ctx, (pauca_device)settings->device);
    job = (job_progress){.activity = activity};
    progress_show(activity, 0, 0, "");
    pauca_context_set_progress(ctx, show_progress, &job);
    return ctx;
}

void library_set_part(int64_t done_before, int64_t total)
{
    job.done_before = done_before;
    job.total = total;
}

/* The library names its arguments as C does. */
static const struct {
    const char *library, *command_line;
} TERMS[] = {{"a penalty_factor of 0", "--keep"},
             {"support positive", "support --positive"},
             {"alpha = ", "--alpha "},
             {"max_residual = ", "--max-residual "},
             {"max_residual", "--max-residual"},
             {"(noise ", "(--noise "},
             {"l1_ratio", "--l1-ratio"},
             {"y_nonzeros", "--y-nonzeros"},
             {"sample_weight", "weight"},
             {"solver '", "--solver "},
             {"' does not", " does not"},
             {"support device 'cuda'", "support --device cuda"}};
enum { TERM_COUNT = sizeof TERMS / sizeof *TERMS };

typedef struct {
    char text[1024];
} reason;

static reason in_our_terms(const char *error)
{
    reason ours = {""};
    for (size_t used = 0; *error && used < sizeof ours.text;) {
        int k = 0;
        while (k < TERM_COUNT && strncmp(error, TERMS[k].library, strlen(TERMS[k].library)) != 0)
            k++;
        span part = k < TERM_COUNT ? span_of(TERMS[k].command_line) : (span){error, error + 1};
        used += (size_t)snprintf(ours.text + used, sizeof ours.text - used, "%.*s",
                                 (int)span_length(part), part.begin);
        error += k < TERM_COUNT ? strlen(TERMS[k].library) : 1;
    }
    return ours;
}

static exit_status explain(pauca_status outcome, const char *error, const dataset *data)
{
    switch (outcome) {
    case PAUCA_OK:
        return STATUS_OK;
    case PAUCA_INVALID_OPTION:
        return usage_error("%s", error);
    case PAUCA_INVALID_DATA:
        if (dataset_find_bad_value(data))
            return STATUS_BAD_DATA;
        return data_error("%s: %s", data->file.input.name, error);
    case PAUCA_DEVICE_FAILED:
        return data_error("--device cuda: %s", error);
    default:
        return data_error("%s: %s", data->file.input.name, error);
    }
}

exit_status library_end(pauca_context *ctx, pauca_status outcome, const dataset *data)
{
    progress_clear();
    exit_status status = explain(outcome, in_our_terms(pauca_context_error(ctx)).text, data);
    pauca_context_destroy(ctx);
    return status;
}

pauca_report *reports_create(int64_t count)
{
    pauca_report *reports = allocate(count, sizeof *reports);
    for (int64_t t = 0; t < count; t++)
        pauca_report_init(&reports[t]);
    return reports;
}

void report_write(json_writer *json, const pauca_report *report)
{
    json_number(json_key(json, "objective"), report->objective);
    json_number(json_key(json, "gap"), report->gap);
    json_count(json_key(json, "iterations"), (uint64_t)report->iterations);
    json_bool(json_key(json, "converged"), report->converged);
}

int64_t count_unconverged(const pauca_report *reports, int64_t count)
{
    int64_t unconverged = 0;
    for (int64_t t = 0; t < count; t++)
        unconverged += !reports[t].converged;
    return unconverged;
}

const char *convergence_remedy(int64_t max_iter)
{
    return max_iter > 0 ? "raise --max-iter or --tol" : "raise --tol";
}

exit_status check_convergence(const pauca_report *reports, int64_t count, const char *noun,
                              int64_t max_iter)
{
    int64_t unconverged = count_unconverged(reports, count), first = 0;
    if (unconverged == 0)
        return STATUS_OK;
    while (reports[first].converged)
        first++;
    warning("%" PRId64 " %s%s did not converge: the objective of %s %" PRId64 ", %.6g, may be %.3g "
            "above the least; %s",
            unconverged, noun, plural(unconverged), noun, first, reports[first].objective,
            reports[first].gap, convergence_remedy(max_iter));
    return STATUS_NOT_CONVERGED;
}
