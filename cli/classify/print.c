/* The predictions as a table for people, as JSON and as CSV. */
#include <inttypes.h>
#include <math.h>

#include "base/output.h"
#include "classify/classify.h"
#include "library.h"
#include "samples.h"

/* A longer label sticks out, rather than pushing every column away. */
enum { MOST_LISTED = 20, WIDEST_LABEL = 24 };

/* The code is -1 for a sample that has no class. */
static span class_name(const classify_result *result, int64_t code)
{
    return code < 0 ? span_of("") : result->training.labels.names[code];
}

static span actual_name(const classify_result *result, int64_t t)
{
    const coded_labels *labels = &result->test.labels;
    return result->actual[t] < 0 ? labels->names[labels->codes[t]]
                                 : class_name(result, result->actual[t]);
}

static const double *residuals_of(const classify_result *result, int64_t t)
{
    return result->found.residuals + t * result->training.labels.count;
}

/* The class with the next residual, or -1 if there is none such. */
static int64_t runner_up(const classify_result *result, int64_t t)
{
    const double *residuals = residuals_of(result, t);
    int64_t next = -1;
    for (int64_t code = 0; result->found.predicted[t] >= 0 && code < result->training.labels.count;
         code++)
        if (code != result->found.predicted[t] && (next < 0 || residuals[code] < residuals[next]))
            next = code;
    return next;
}

static int label_width(const coded_labels *labels)
{
    int64_t widest = (int64_t)strlen("runner-up");
    for (int64_t code = 0; code < labels->count; code++) {
        int64_t width = text_width(labels->names[code]);
        if (width > widest && width <= WIDEST_LABEL)
            widest = width;
    }
    return (int)widest;
}

static void print_candidate(const classify_result *result, int64_t t, int64_t code, int width)
{
    span name = code < 0 ? span_of("(none)") : class_name(result, code);
    int64_t padding = width - text_width(name);
    fputs("  ", stdout);
    text_print(stdout, name);
    printf("%*s  ", padding > 0 ? (int)padding : 0, "");
    if (code < 0)
        printf("%8s", "");
    else
        printf("%8.4f", residuals_of(result, t)[code]);
}

/* Where the classes are known, only the mistakes are of interest. */
static void list_samples(const classify_result *result)
{
    int64_t count = result->test.X.rows - result->correct, listed = 0;
    int width = label_width(&result->training.labels);
    if (count == 0)
        return;
    printf("\n  sample  %-*s  residual  %-*s  residual%s\n", width,
           result->actual ? "taken for" : "class", width, "runner-up",
           result->actual ? "  actual" : "");
    sample_list samples = samples_of(&result->test);
    for (int64_t t = 0; listed < count && listed < MOST_LISTED; t++) {
        if (result->actual && is_right(result, t))
            continue;
        printf("  %6" PRId64, dataset_row(&result->test, t));
        print_candidate(result, t, result->found.predicted[t], width);
        print_candidate(result, t, runner_up(result, t), width);
        if (result->actual) {
            fputs("  ", stdout);
            text_print(stdout, actual_name(result, t));
        }
        if (samples.named)
            printf("  %s", text_excerpt(sample_name(&samples, t)).text);
        putchar('\n');
        listed++;
    }
    if (listed < count)
        printf("  and %" PRId64 " more; --output and --json give every sample\n", count - listed);
}

void classify_print_table(const classify_result *result)
{
    const dataset *training = &result->training;
    const pauca_classify_options *fit = &result->settings->fit;
    int64_t count = result->test.X.rows, classes = training->labels.count;
    fputs("Classes of ", stdout);
    text_print(stdout, training->target_name);
    printf(" for %" PRId64 " sample%s, from %" PRId64 " in %" PRId64 " class%s, with %" PRId64
           " feature%s\n",
           count, plural(count), training->X.rows, classes, classes == 1 ? "" : "es",
           training->X.cols, plural(training->X.cols));
    list_samples(result);
    putchar('\n');
    if (result->actual) {
        char share[16];
        snprintf(share, sizeof share, "%.2f%%", 100 * (double)result->correct / (double)count);
        printf("  accuracy   %-12s %" PRId64 " of %" PRId64 " right\n", share, result->correct,
               count);
    }
    printf("  alpha      %-12.6g with%s occlusion\n", fit->alpha, fit->occlusion ? "" : "out");
    printf("  converged  %" PRId64 " of %" PRId64 "\n",
           count - count_unconverged(result->found.reports, count), count);
}

static void write_sample(json_writer *json, const classify_result *result, sample_list *samples,
                         int64_t t)
{
    json_open(json);
    json_one_line(json);
    if (samples->named)
        json_text(json_key(json, "name"), sample_name(samples, t));
    if (samples->numbered)
        json_count(json_key(json, "sample"), (uint64_t)dataset_row(&result->test, t));
    if (result->found.predicted[t] < 0)
        json_number(json_key(json, "class"), NAN);
    else
        json_text(json_key(json, "class"), class_name(result, result->found.predicted[t]));
    if (result->actual)
        json_text(json_key(json, "actual"), actual_name(result, t));
    report_write(json, &result->found.reports[t]);
    json_open(json_key(json, "residuals"));
    for (int64_t code = 0; code < result->training.labels.count; code++)
        json_number(json_key_text(json, class_name(result, code)), residuals_of(result, t)[code]);
    json_close(json);
    json_close(json);
}

void classify_print_json(const classify_result *result)
{
    const dataset *training = &result->training;
    int64_t count = result->test.X.rows;
    json_writer writer = {.out = stdout}, *json = &writer;
    json_open(json);
    json_text(json_key(json, "target"), training->target_name);
    json_count(json_key(json, "rows"), (uint64_t)training->X.rows);
    json_count(json_key(json, "predictors"), (uint64_t)training->X.cols);
    json_open_array(json_key(json, "classes"));
    json_one_line(json);
    for (int64_t code = 0; code < training->labels.count; code++)
        json_text(json_item(json), class_name(result, code));
    json_close_array(json);
    json_number(json_key(json, "alpha"), result->settings->fit.alpha);
    json_bool(json_key(json, "occlusion"), result->settings->fit.occlusion);
    json_bool(json_key(json, "converged"), count_unconverged(result->found.reports, count) == 0);
    if (result->actual) {
        json_count(json_key(json, "correct"), (uint64_t)result->correct);
        json_number(json_key(json, "accuracy"), (double)result->correct / (double)count);
    }
    sample_list samples = samples_of(&result->test);
    json_open_array(json_key(json, "samples"));
    for (int64_t t = 0; t < count && !ferror(stdout); t++)
        write_sample(json_item(json), result, &samples, t);
    json_close_array(json);
    json_close(json);
}

void classify_print_csv(FILE *out, const void *content)
{
    const classify_result *result = content;
    sample_list samples = samples_of(&result->test);
    samples.numbered = false; /* the column `sample` always does that */
    samples_print_heading(out, &samples);
    fprintf(out, "sample,class,residual%s\n", result->actual ? ",actual" : "");
    for (int64_t t = 0; t < result->test.X.rows && !ferror(out); t++) {
        int64_t code = result->found.predicted[t];
        sample_print(out, &samples, t);
        csv_print_count(out, dataset_row(&result->test, t), ',');
        csv_print_text(out, class_name(result, code));
        fputc(',', out);
        csv_print_number(out, residuals_of(result, t)[code < 0 ? 0 : code],
                         result->actual ? ',' : '\n');
        if (result->actual) {
            csv_print_text(out, actual_name(result, t));
            fputc('\n', out);
        }
    }
}
