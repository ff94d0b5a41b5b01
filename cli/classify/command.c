/* `pauca classify`: reads both files, calls the library and compares with any known classes. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/output.h"
#include "classify/classify.h"
#include "commands.h"
#include "library.h"

static exit_status classify(classify_result *result)
{
    const dataset *training = &result->training, *test = &result->test;
    const coded_labels *classes = &training->labels;
    pauca_classification *found = &result->found;
    pauca_classification_init(found);
    found->predicted = allocate(test->X.rows, sizeof *found->predicted);
    found->residuals = allocate(test->X.rows, (size_t)classes->count * sizeof *found->residuals);
    found->reports = reports_create(test->X.rows);
    pauca_context *ctx = library_begin(&result->settings->common, "classifying");
    return library_end(ctx,
                       pauca_classify(ctx, &training->X, classes->codes, classes->count, &test->X,
                                      &result->settings->fit, found),
                       test);
}

static void compare_with_labels(classify_result *result)
{
    const coded_labels *labels = &result->test.labels;
    result->actual = allocate(result->test.X.rows, sizeof *result->actual);
    for (int64_t t = 0; t < result->test.X.rows; t++) {
        result->actual[t] = labels_match(&result->training.labels, labels->names[labels->codes[t]]);
        result->correct += is_right(result, t);
    }
}

static void warn_about_new_classes(const classify_result *result)
{
    const coded_labels *labels = &result->test.labels;
    int64_t count = 0, first = 0;
    for (int64_t t = 0; t < result->test.X.rows; t++)
        if (result->actual[t] < 0 && count++ == 0)
            first = t;
    if (count > 0)
        warning(
            "%s has %" PRId64 " sample%s of a class that %s lacks, such as %s, counted as wrong",
            result->test.file.input.name, count, plural(count), result->training.file.input.name,
            text_excerpt(labels->names[labels->codes[first]]).text);
}

static void warn_about_unclassified(const classify_result *result)
{
    int64_t count = 0, first = 0;
    for (int64_t t = 0; t < result->test.X.rows; t++)
        if (result->found.predicted[t] < 0 && count++ == 0)
            first = t;
    if (count > 0)
        warning("%s has %" PRId64 " sample%s with no class, such as sample %" PRId64
                ", which is blank or unlike every training sample",
                result->test.file.input.name, count, plural(count),
                dataset_row(&result->test, first));
}

static exit_status present(classify_result *result)
{
    const classify_settings *settings = result->settings;
    int64_t count = result->test.X.rows;
    bool labelled = result->test.labels.codes != NULL;
    if (labelled)
        compare_with_labels(result);
    if (settings->output && output_write(settings->output, classify_print_csv, result))
        return STATUS_BAD_DATA;

    if (settings->common.json)
        classify_print_json(result);
    else if (!is_standard_stream(settings->output))
        classify_print_table(result);
    else if (labelled)
        note("%" PRId64 " of %" PRId64 " right", result->correct, count);
    if (labelled)
        warn_about_new_classes(result);
    warn_about_unclassified(result);
    return check_convergence(result->found.reports, count, "sample", settings->fit.max_iter);
}

static exit_status run(const classify_settings *settings)
{
    classify_result result = {.settings = settings};
    exit_status status = dataset_load(&result.training, &settings->common.data);
    if (!status) /* the library would not say which file it found it in */
        status = dataset_find_bad_value(&result.training);
    if (!status)
        status = load_samples(&result.test, settings, &result.training);
    if (!status)
        status = classify(&result);
    if (!status)
        status = present(&result);
    free(result.actual);
    free(result.found.reports);
    free(result.found.residuals);
    free(result.found.predicted);
    dataset_destroy(&result.test);
    dataset_destroy(&result.training);
    return status;
}

exit_status classify_command(int argc, char **argv)
{
    classify_settings settings;
    exit_status status = classify_parse(&settings, argc, argv);
    if (!status)
        status = run(&settings);
    settings_destroy(&settings.common);
    return status;
}
