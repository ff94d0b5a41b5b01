/* `pauca predict --target`: the error on rows whose answers are known. */
#include <inttypes.h>

#include "predict/predict.h"
#include "read/cells.h"

static span known_label(const predictions *found, int64_t row)
{
    const coded_labels *labels = &found->data->labels;
    return labels->names[labels->codes[row]];
}

/* 1, +1 and 1.0 are one class. */
static bool is_same_class(span first, span second)
{
    if (text_compare_caseless(first, second) == 0)
        return true;
    cell_value a = cell_read(first), b = cell_read(second);
    return a.kind == CELL_NUMBER && b.kind == CELL_NUMBER && a.value == b.value;
}

static void compare_classes(const predictions *found, int64_t rows)
{
    int64_t right = 0;
    for (int64_t i = 0; i < found->data->X.rows; i++)
        right += is_same_class(found->model->class_names[found->classes[i]], known_label(found, i));
    note("%" PRId64 " of %" PRId64 " right, or %.2f%%", right, rows,
         100 * (double)right / (double)rows);
}

static exit_status compare_numbers(const predictions *found, const char *target)
{
    int64_t rows = 0;
    double mean = 0, spread = 0, error = 0;
    for (int64_t i = 0; i < found->data->X.rows; i++) {
        if (span_length(known_label(found, i)) == 0)
            continue;
        cell_value known = cell_read(known_label(found, i));
        if (known.kind != CELL_NUMBER)
            return data_error("%s: the target %s holds %s, but the model predicts numbers",
                              found->data->file.input.name, text_excerpt(span_of(target)).text,
                              text_excerpt(known_label(found, i)).text);
        double step = known.value - mean, miss = known.value - found->scores[i];
        mean += step / (double)++rows;
        spread += step * (known.value - mean);
        error += miss * miss;
    }
    char share[32] = "";
    if (spread > 0)
        snprintf(share, sizeof share, ", and R^2 %.4f", 1 - error / spread);
    note("mean squared error %.6g over %" PRId64 " row%s%s", error / (double)rows, rows,
         plural(rows), share);
    return STATUS_OK;
}

exit_status predictions_compare(const predictions *found, const char *target)
{
    int64_t known = 0;
    for (int64_t i = 0; i < found->data->X.rows; i++)
        known += span_length(known_label(found, i)) > 0;
    if (known == 0)
        return data_error("%s: every value of the target %s is missing",
                          found->data->file.input.name, text_excerpt(span_of(target)).text);
    if (!found->classes)
        return compare_numbers(found, target);
    compare_classes(found, known);
    return STATUS_OK;
}
