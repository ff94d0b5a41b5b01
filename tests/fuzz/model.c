/* A model file and, after a NUL, the new data that it is applied to. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "samples.h"
#include "saved/read.h"

static void check_functions(const function_list *list, int64_t variables)
{
    for (const linear_function *function = list->items;
         list->items && function < list->items + list->count; function++)
        for (int64_t k = 0; k < function->term_count; k++)
            REQUIRE(function->terms[k].variable >= 0 && function->terms[k].variable < variables);
}

static void apply(const saved_model *model)
{
    check_functions(&model->scores, model->variable_count);
    check_functions(&model->discriminants, model->variable_count);
    dataset_request request = {"input", .reading = {.header.options = "", .decimal = MARK_NONE}};
    dataset data;
    if (!dataset_load_like(&data, &request, model->name, &model->file, model->variables,
                           model->variable_count)) {
        REQUIRE(data.X.cols == model->variable_count);
        sample_list samples = samples_of(&data);
        for (int64_t row = 0; samples.named && row < data.X.rows; row++)
            REQUIRE(sample_name(&samples, row).begin);
    }
    dataset_destroy(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *begin = (const char *)bytes, *end = begin + size, *cut = memchr(begin, 0, size);
    int file = memfd_create("model", 0);
    size_t length = cut ? (size_t)(cut - begin) : size;
    REQUIRE(write(file, begin, length) == (ssize_t)length);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    offer_as_file((span){cut ? cut + 1 : end, end});
    saved_model model;
    if (!saved_read(&model, path, false))
        apply(&model);
    close(file);
    saved_destroy(&model);
    return 0;
}
