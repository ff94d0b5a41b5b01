#include "harness.h"

#include <math.h>

#include "base/memory.h"

static span content;

/* The linker puts this in the place of source_open. In a block of their exact size, the bytes
 * cannot be overrun unnoticed. */
exit_status __wrap_source_open(source *input, const char *operand);
exit_status __wrap_source_open(source *input, const char *operand)
{
    *input = (source){operand, copy_text(span_of(operand))};
    char *bytes = allocate((int64_t)span_length(content), 1);
    source_replace(input, memcpy(bytes, content.begin, span_length(content)), span_length(content));
    return STATUS_OK;
}

static dataset_request request_of(const uint8_t choices[2])
{
    static const char *const targets[] = {NULL, "y", "2", "qid"};
    static const char *names[] = {"1", "a"};
    unsigned first = choices[0], second = choices[1];
    dataset_request request = {"input", targets[first & 3], .classify = first & 4,
                               .spare = (spare_columns)(second % 3)};
    request.reading = (table_options){.header = {(header_mode)(second / 3 % 3), NULL, ""},
                                      .missing = (missing_policy)(first >> 3 & 3),
                                      .missing_remedy = "",
                                      .transpose = first & 32,
                                      .one_column = first & 64,
                                      .decimal = second / 9 % 4 ? MARK_NONE : MARK_COMMA,
                                      .ignore_option = "",
                                      .usual_variable = "X"};
    table_options *reading = &request.reading;
    if (first & 128) { /* as deconvolve reads */
        reading->array = reading->one_column = reading->numbers_only = true;
        reading->gaps = reading->missing == MISSING_KEEP ? GAPS_COUNTED : GAPS_REFUSED;
    }
    unsigned use = second / 36;
    if (use == 1 || use == 2)
        reading->categorical = (string_list){names + use - 1, 1};
    request.weights = use == 3 ? "3" : NULL;
    request.groups = use == 4 ? "3" : NULL;
    if (use == 5)
        request.ignore = (string_list){(const char **)targets + 2, 1};
    return request;
}

static void check_dataset(const dataset *data)
{
    const pauca_matrix *X = &data->X;
    REQUIRE(X->rows > 0 && X->cols >= data->predictors && data->predictors > 0);
    bool keeps_missing = data->file.options.missing == MISSING_KEEP;
    for (int64_t row = 0; row < X->rows; row++) {
        REQUIRE(!data->y || isfinite(data->y[row]));
        REQUIRE(!data->weights || data->weights[row] >= 0);
        REQUIRE(!data->labels.codes || data->labels.codes[row] < data->labels.count);
    }
    double *coef = allocate(X->cols, sizeof *coef), *product = allocate(X->rows, sizeof *product);
    for (int64_t j = 0; j < X->cols; j++)
        coef[j] = text_is_utf8(data->names[j]);
    dataset_multiply(data, coef, product);
    REQUIRE(keeps_missing || data->file.format || !dataset_find_bad_value(data));
    free(product);
    free(coef);
}

static void check_as_new_data(const dataset *data, const dataset_request *request)
{
    enum { MOST_CHECKED = 16 };
    column_recipe recipes[MOST_CHECKED];
    int64_t sources[MOST_CHECKED], count = 0, rows = data->X.rows;
    for (int64_t j = data->X.cols - 1; j >= 0 && count < MOST_CHECKED; j--) {
        recipes[count] = dataset_recipe(data, j);
        sources[count] = j;
        count += recipes[count].predictor >= 0;
    }
    dataset again;
    /* Text may be laid out otherwise once another name is known. */
    if (!dataset_load_like(&again, request, "the fit", &data->recipe, recipes, count) &&
        data->file.format && again.X.rows == rows) {
        double *values = allocate(2 * rows, sizeof *values);
        for (int64_t j = 0; j < count; j++) {
            dataset_column(data, sources[j], values);
            dataset_column(&again, j, values + rows);
            for (int64_t row = 0; row < rows; row++)
                REQUIRE(values[row] == values[rows + row]);
        }
        free(values);
    }
    dataset_destroy(&again);
}

void offer_as_file(span bytes)
{
    text_init();
    content = bytes;
}

void load_as_file(const char *prefix, const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return;
    dataset_request request = request_of(bytes);
    if (request.reading.missing == MISSING_KEEP) /* as the commands that keep them have it */
        request.target = request.weights = request.groups = NULL;
    char *file = allocate((int64_t)(strlen(prefix) + size), 1), *rest = stpcpy(file, prefix);
    memcpy(rest, bytes + 2, size - 2);
    offer_as_file((span){file, rest + size - 2});

    dataset data;
    if (!dataset_load(&data, &request)) {
        check_dataset(&data);
        check_as_new_data(&data, &request);
    }
    dataset_destroy(&data);
    free(file);
}
