#include "read/delimited/separator.h"

#include "read/delimited/header.h"

/* Scores, from the weakest up. Spaces also stand within cells, so they win only by name. */
enum { UNEXPLAINED, ONE_COLUMN, BY_SPACES, BY_OTHERS };

/* How well a separator explains the text. Best is a header that has the known name, and then more
 * numeric columns. */
static int64_t separator_score(const sample *evidence, const table_options *options)
{
    if (options->one_column && evidence->width == 1 &&
        (evidence->numeric_count == 1 || !options->array))
        return ONE_COLUMN;
    int64_t bonus = has_known_header(evidence, options) ? INT64_MAX / 2 : 0;
    if (evidence->width < 2 || (evidence->numeric_count == 0 && bonus == 0))
        return UNEXPLAINED;
    return bonus + (evidence->separator == ' ' ? BY_SPACES : BY_OTHERS + evidence->numeric_count);
}

/* Lines such as 1,5 are one column with decimal commas, or two of whole numbers. Given the sample
 * under commas, sets *decimal if they are the former. */
static exit_status judge_commas(const sample *evidence, const source *input,
                                const table_options *options, bool *decimal)
{
    const sampled_record *example = NULL;
    int64_t rows = 0;
    bool all_have_commas = true, two_names = false;
    *decimal = false;
    for (int k = 0; k < evidence->count; k++) {
        const sampled_record *record = &evidence->records[k];
        cell_value line = cell_read(text_trim(record->whole));
        if (record->comment || (rows == 0 && record->words > 0)) {
            two_names = record->words == 2 && record->width == 2;
            continue;
        }
        if (line.kind == CELL_TEXT || line.mark == MARK_POINT)
            return STATUS_OK;
        rows++;
        all_have_commas &= line.mark == MARK_COMMA;
        if (!example && line.mark == MARK_COMMA)
            example = record;
    }
    if (!example || options->decimal == MARK_POINT)
        return STATUS_OK;
    *decimal = options->decimal == MARK_COMMA;
    if (*decimal || rows < 2 || two_names)
        return STATUS_OK;
    *decimal = !all_have_commas;
    /* Only among signals is one column as usual as two, unless it has a name. */
    if (*decimal || (!options->array && rows == evidence->count))
        return STATUS_OK;
    return data_error("%s, %s: cannot tell whether %s is one number or two; say "
                      "which with --decimal comma or --decimal point",
                      input->name, source_line(input, example->whole.begin).text,
                      text_excerpt(example->whole).text);
}

static void explain_failure(const source *input, const table_options *options,
                            const char *runaway_quote, bool has_second_line)
{
    if (runaway_quote)
        message("error", "%s, %s: a quote is not closed", input->name,
                source_line(input, runaway_quote).text);
    else if (!has_second_line)
        message("error", "%s has no rows of data", input->name);
    else
        message("error",
                "%s does not start with a table of numbers: it needs %s or more columns, "
                "separated by commas, semicolons, tabs, bars or spaces",
                input->name, options->one_column ? "one" : "two");
}

sample *choose_separator(const source *input, span text, const table_options *options)
{
    span extent = sample_extent(text);
    sample *best = NULL;
    int64_t best_score = UNEXPLAINED;
    const char *runaway_quote = NULL;
    bool has_second_line = false;
    /* A tie goes to the first: semicolons with decimal commas can also be split at the commas, and
     * tabs leave the name of a single column whole. */
    for (const char *separator = "\t;|, "; *separator; separator++) {
        bool present = memchr(extent.begin, *separator, span_length(extent));
        if (!present && (best || *separator != (options->one_column ? '\t' : ' ')))
            continue;
        sample *evidence = sample_create(text, *separator, options->header.known_name);
        has_second_line |= evidence->count > 1;
        if (!runaway_quote && evidence->count > 0)
            runaway_quote = evidence->records[evidence->count - 1].runaway_quote;
        bool decimal = false;
        if (*separator == ',' && best_score == ONE_COLUMN &&
            judge_commas(evidence, input, options, &decimal)) {
            sample_destroy(evidence);
            sample_destroy(best);
            return NULL;
        }
        int64_t score = decimal ? UNEXPLAINED : separator_score(evidence, options);
        sample_destroy(score > best_score ? best : evidence);
        if (score > best_score) {
            best = evidence;
            best_score = score;
        }
    }
    if (!best)
        explain_failure(input, options, runaway_quote, has_second_line);
    return best;
}
