/* The format of LIBSVM and SVMlight, whose lines are LABEL [qid:GROUP] INDEX:VALUE ... [# COMMENT].
 * Its variables are X, y and qid. */
#include "base/memory.h"
#include "base/parallel.h"
#include "read/formats/formats.h"
#include "read/formats/words.h"
#include "read/limits.h"

enum { RECOGNITION_BYTES = 1 << 20 };

typedef struct {
    span label, group; /* the group's begin is NULL if there is none */
    span pairs;
} sample_line;

/* Returns false at the end of the text. */
static bool take_sample(span *text, sample_line *sample)
{
    while (text->begin < text->end) {
        span line = take_line(text, '#'), label = take_word(&line);
        if (label.begin == label.end)
            continue;
        *sample = (sample_line){.label = label, .pairs = text_trim(line)};
        if (skip_prefix(&sample->pairs, "qid:"))
            sample->group = take_word(&sample->pairs);
        return true;
    }
    return false;
}

static bool has_only(span word, const char *characters)
{
    while (word.begin < word.end && *word.begin && strchr(characters, *word.begin))
        word.begin++;
    return word.begin == word.end;
}

/* It goes by the first line with more than a label. A table may have times, such as 12:30:05. */
static bool recognises(span bytes)
{
    span text = without_byte_order_mark(bytes);
    text.end = span_length(text) > RECOGNITION_BYTES ? text.begin + RECOGNITION_BYTES : text.end;
    for (sample_line sample; take_sample(&text, &sample);) {
        double label;
        if (!word_number(sample.label, &label) && !has_only(sample.label, "0123456789,"))
            return false;
        if (sample.group.begin)
            return true;
        span pair = take_word(&sample.pairs);
        if (pair.begin == pair.end)
            continue;
        int64_t index;
        skip_prefix(&pair, "-");
        if (!take_count(&pair, &index) || !skip_prefix(&pair, ":"))
            return false;
        while (pair.begin < pair.end && !strchr(":,;|", *pair.begin))
            pair.begin++;
        return pair.begin == pair.end;
    }
    return false;
}

static exit_status list_variables(const source *input, variable_list *variables)
{
    span text = without_byte_order_mark(input->bytes);
    sample_line first;
    variables_add(variables, span_of("X"), true);
    variables_add(variables, span_of("y"), false);
    if (take_sample(&text, &first) && first.group.begin)
        variables_add(variables, span_of("qid"), false);
    return STATUS_OK;
}

static exit_status refuse(const source *input, span word, const char *cause)
{
    return data_error("%s, %s: %s %s", input->name, source_line(input, word.begin).text,
                      text_excerpt(word).text, cause);
}

static const char *label_fault(span word)
{
    return memchr(word.begin, ',', span_length(word))
               ? "is several labels, but a line of a LIBSVM file may have only one"
               : "is not a number, as a label in a LIBSVM file must be";
}

static exit_status read_vector(const source *input, bool of_groups, array *values)
{
    span text = without_byte_order_mark(input->bytes);
    sample_line sample;
    int64_t rows = 0;
    for (span rest = text; take_sample(&rest, &sample);)
        rows++;
    *values = array_dense(rows, 1, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    for (double *next = values->block; take_sample(&text, &sample); next++) {
        if (of_groups && !sample.group.begin)
            return refuse(input, sample.label, "is followed by no qid, unlike the first label");
        span word = of_groups ? sample.group : sample.label;
        if (!word_number(word, next))
            return refuse(input, word, label_fault(word));
    }
    return STATUS_OK;
}

/* What a part of the file has shown. Threads print nothing, so the message is of the first fault.
 */
typedef struct {
    int64_t rows, pairs, lowest, highest;
    span fault;
    const char *cause; /* NULL if there is no fault */
} part_findings;

typedef struct {
    const array_request *request;
    span *parts;
    entry_list *lists; /* by the file's own indices */
    part_findings *findings;
} feature_reader;

/* Returns the cause of a fault in found->fault, or NULL. */
static const char *read_sample(const array_request *request, sample_line sample, entry_list *list,
                               part_findings *found)
{
    double value;
    found->fault = sample.label;
    if (!word_number(sample.label, &value))
        return label_fault(sample.label);
    span pairs = text_trim(sample.pairs);
    for (int64_t previous = -1, index; pairs.begin < pairs.end; previous = index) {
        found->fault = pairs;
        if (!take_count(&pairs, &index) || !skip_prefix(&pairs, ":") ||
            !take_number_word(&pairs, &value))
            return "is not an index and a number, such as 3:0.5";
        if (index > MOST_COLUMNS)
            return "has an index that is too large, past the limit of 100 million columns";
        if (index <= previous)
            return "is out of order; the indices of a line must rise";
        if (index < request->first_index)
            return "has the index 0, but the fitted file counted from 1";
        entries_add(list, found->rows, index, value);
        found->lowest = index < found->lowest ? index : found->lowest;
        found->highest = index > found->highest ? index : found->highest;
        found->pairs++;
    }
    return NULL;
}

static void read_part(void *user, int64_t k)
{
    const feature_reader *reader = user;
    part_findings found = {.lowest = INT64_MAX};
    entry_list list = {0};
    span text = reader->parts[k];
    for (sample_line sample; !found.cause && take_sample(&text, &sample); found.rows++)
        found.cause = read_sample(reader->request, sample, &list, &found);
    reader->findings[k] = found;
    reader->lists[k] = list;
    source_release(reader->request->input, reader->parts[k]);
}

static exit_status join_parts(const feature_reader *reader, int64_t count, array *values)
{
    const array_request *request = reader->request;
    part_findings all = {.lowest = INT64_MAX};
    for (int64_t k = 0; k < count; k++) {
        part_findings found = reader->findings[k];
        if (found.cause)
            return refuse(request->input, take_word(&found.fault), found.cause);
        reader->lists[k].first_row = all.rows;
        all.rows += found.rows;
        all.pairs += found.pairs;
        all.lowest = found.lowest < all.lowest ? found.lowest : all.lowest;
        all.highest = found.highest > all.highest ? found.highest : all.highest;
    }
    int first = request->first_index >= 0 ? request->first_index : all.lowest > 0;
    if (check_sparse_shape(request->name, all.rows, all.highest + 1 - first, all.pairs + all.rows))
        return STATUS_BAD_DATA;
    *values = array_sparse(all.rows, all.highest + 1, reader->lists, count);
    values->first_index = first;
    values->X.cols -= first; /* column 0 is then empty */
    values->X.starts = (const int64_t *)values->X.starts + first;
    return STATUS_OK;
}

static exit_status read_variable(const array_request *request, array *values)
{
    if (strcmp(request->variable, "X") != 0)
        return read_vector(request->input, strcmp(request->variable, "qid") == 0, values);
    int64_t count;
    span *parts = split_lines(without_byte_order_mark(request->input->bytes), &count);
    feature_reader reader = {request, parts, allocate(count, sizeof(entry_list)),
                             allocate(count, sizeof(part_findings))};
    parallel_for(count, read_part, &reader);
    exit_status status = join_parts(&reader, count, values);
    entry_lists_destroy(reader.lists, count);
    free(reader.findings);
    free(parts);
    return status;
}

const array_format LIBSVM_FORMAT = {true, recognises, list_variables, read_variable};
