/* The codes as CSV or JSON. There may be millions, so no number goes through printf. */
#include <inttypes.h>

#include "base/json.h"
#include "base/number_text.h"
#include "base/output.h"
#include "base/parallel.h"
#include "encode/encode.h"

/* Then a code's place does not tell its signal. */
static bool drops_rows(const encode_result *result)
{
    return result->signals->file.options.missing == MISSING_DROP;
}

static void print_sparse(FILE *out, const void *content, int64_t t)
{
    const encode_result *result = content;
    const pauca_codes *codes = result->codes;
    for (int64_t k = codes->starts[t]; k < codes->starts[t + 1]; k++) {
        csv_print_count(out, dataset_row(result->signals, t), ',');
        csv_print_count(out, codes->indices[k], ',');
        csv_print_number(out, codes->values[k], '\n');
    }
}

static void print_dense(FILE *out, const void *content, int64_t t)
{
    const encode_result *result = content;
    const pauca_codes *codes = result->codes;
    if (drops_rows(result))
        csv_print_count(out, dataset_row(result->signals, t), ',');
    for (int64_t atom = 0, k = codes->starts[t]; atom < result->atoms; atom++) {
        char after = atom + 1 < result->atoms ? ',' : '\n';
        if (k < codes->starts[t + 1] && codes->indices[k] == atom) {
            csv_print_number(out, codes->values[k++], after);
        } else {
            putc_unlocked('0', out);
            putc_unlocked(after, out);
        }
    }
}

static void print_csv(FILE *out, const encode_result *result, bool dense)
{
    int64_t count = result->codes->count;
    if (!dense) {
        fputs("signal,atom,value\n", out);
        parallel_print(out, count, result->codes->starts[count], print_sparse, result);
        return;
    }
    fputs(drops_rows(result) ? "signal," : "", out);
    for (int64_t atom = 0; atom < result->atoms; atom++)
        fprintf(out, "atom%" PRId64 "%c", atom, atom + 1 < result->atoms ? ',' : '\n');
    parallel_print(out, count, count * result->atoms, print_dense, result);
}

static void write_code(json_writer *json, const encode_result *result, int64_t t)
{
    const pauca_codes *codes = result->codes;
    pauca_method method = result->settings->pursuit.fit.method;
    json_open(json);
    json_one_line(json);
    if (drops_rows(result))
        json_count(json_key(json, "signal"), (uint64_t)dataset_row(result->signals, t));
    json_open(json_key(json, "coef"));
    for (int64_t k = codes->starts[t]; k < codes->starts[t + 1]; k++) {
        char digits[LONGEST_FORMATTED];
        span atom = {digits, format_count(digits, (uint64_t)codes->indices[k])};
        json_number(json_key_text(json, atom), codes->values[k]);
    }
    json_close(json);
    if (method != PAUCA_THRESHOLD)
        json_number(json_key(json, "residual_norm"), codes->residual_norms[t]);
    if (method != PAUCA_OMP)
        json_number(json_key(json, "penalty"), codes->penalties[t]);
    json_text(json_key(json, "ending"), span_of(ending_name(codes->endings[t])));
    json_close(json);
}

static void print_json(FILE *out, const encode_settings *settings, const encode_result *result)
{
    json_writer writer = {.out = out}, *json = &writer;
    json_open(json);
    json_text(json_key(json, "algorithm"), span_of(settings->algorithm));
    json_count(json_key(json, "signals"), (uint64_t)result->codes->count);
    json_count(json_key(json, "atoms"), (uint64_t)result->atoms);
    if (has_bound(&settings->pursuit))
        json_number(json_key(json, "max_residual"), bound_of(&settings->pursuit, result->length));
    json_bool(json_key(json, "converged"), result->unconverged == 0);
    json_open_array(json_key(json, "codes"));
    for (int64_t t = 0; t < result->codes->count && !ferror(out); t++)
        write_code(json_item(json), result, t);
    json_close_array(json);
    json_close(json);
}

void encode_print(FILE *out, const void *content)
{
    const encode_result *result = content;
    if (result->settings->pursuit.common.json)
        print_json(out, result->settings, result);
    else
        print_csv(out, result, result->settings->dense);
}
