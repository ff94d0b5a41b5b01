/* `pauca encode`: reads both files, calls the library and says how the pursuits ended. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/output.h"
#include "commands.h"
#include "encode/encode.h"
#include "library.h"

static exit_status encode(pursuit_settings *settings, const dataset *dictionary,
                          const dataset *signals, encode_result *result)
{
    result->atoms = dictionary->X.rows;
    result->length = dictionary->X.cols;
    limit_by_default(settings, result->length, result->atoms);
    /* The library's atoms are columns: the same numbers, read the other way. */
    pauca_matrix A = dataset_transposed(dictionary);
    pauca_context *ctx = library_begin(&settings->common, "coding");
    return library_end(ctx, pauca_encode(ctx, &A, &signals->X, &settings->fit, &result->codes),
                       signals);
}

static exit_status read_and_encode(encode_settings *settings, dataset *signals,
                                   encode_result *result)
{
    dataset dictionary;
    exit_status status = dataset_load(&dictionary, &settings->dictionary);
    if (!status) /* the library would not say which file it found it in */
        status = dataset_find_bad_value(&dictionary);
    if (!status)
        status = dataset_load(signals, &settings->pursuit.common.data);
    if (!status)
        status = match_columns(&dictionary, signals);
    if (!status)
        status = check_nonzeros(&settings->pursuit, &dictionary, dictionary.X.rows, "atom");
    if (!status)
        status = encode(&settings->pursuit, &dictionary, signals, result);
    dataset_destroy(&dictionary);
    return status;
}

static void count_endings(const pursuit_settings *settings, encode_result *result)
{
    for (int64_t t = 0; t < result->codes->count; t++) {
        result->endings[result->codes->endings[t]]++;
        if (fell_short(settings, result->codes, t, result->length) && result->unconverged++ == 0)
            result->first_unconverged = t;
    }
}

/* CSV has no place for this. */
static void note_endings(const encode_settings *settings, const encode_result *result)
{
    int64_t count = result->codes->count;
    note("coded %" PRId64 " signal%s by %s, with %" PRId64 " atom%s, neither centred nor scaled",
         count, plural(count), settings->algorithm, result->atoms, plural(result->atoms));
    for (int ending = 0; ending < ENDING_COUNT; ending++)
        if (result->endings[ending] > 0)
            note("%" PRId64 " ended %s", result->endings[ending],
                 ending_explain(&settings->pursuit, ending).text);
}

static exit_status present(const encode_settings *settings, encode_result *result)
{
    count_endings(&settings->pursuit, result);
    if (output_write("-", encode_print, result))
        return STATUS_BAD_DATA;
    if (!settings->pursuit.common.json)
        note_endings(settings, result);
    if (result->unconverged == 0)
        return STATUS_OK;

    char subject[96];
    snprintf(subject, sizeof subject, "%" PRId64 " signal%s did not converge; signal %" PRId64,
             result->unconverged, plural(result->unconverged),
             dataset_row(result->signals, result->first_unconverged));
    return warn_about_shortfall(&settings->pursuit, result->codes, result->first_unconverged,
                                result->length, subject);
}

exit_status encode_command(int argc, char **argv)
{
    encode_settings settings;
    exit_status status = encode_parse(&settings, argc, argv);
    if (!status) {
        dataset signals = {0};
        encode_result result = {.settings = &settings, .signals = &signals};
        status = read_and_encode(&settings, &signals, &result);
        if (!status)
            status = present(&settings, &result);
        pauca_codes_destroy(result.codes);
        dataset_destroy(&signals);
    }
    free(settings.dictionary.ignore.items);
    settings_destroy(&settings.pursuit.common);
    return status;
}
