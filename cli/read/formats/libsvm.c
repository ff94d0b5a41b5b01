/* The format of LIBSVM and SVMlight, whose lines are LABEL [qid:GROUP] INDEX:VALUE ... [# COMMENT].
 * Its variables are X, y and qid. */
#include <inttypes.h>

#include "base/memory.h"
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

static exit_status read_label(const source *input, span word, double *value)
{
    if (word_number(word, value))
        return STATUS_OK;
    return refuse(input, word,
                  memchr(word.begin, ',', span_length(word))
                      ? "is several labels, but a line of a LIBSVM file may have only one"
                      : "is not a number, as a label in a LIBSVM file must be");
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
        if (read_label(input, of_groups ? sample.group : sample.label, next))
            return STATUS_BAD_DATA;
    }
    return STATUS_OK;
}

typedef struct {
    const array_request *request;
    entry_list list; /* by the file's own indices */
    int64_t rows, pairs, lowest, highest;
} feature_reader;

static exit_status read_pairs(feature_reader *reader, span pairs)
{
    const source *input = reader->request->input;
    int64_t previous = -1, index;
    for (span word = take_word(&pairs); word.begin < word.end; word = take_word(&pairs)) {
        span rest = word;
        double value;
        if (!take_count(&rest, &index) || !skip_prefix(&rest, ":") || !word_number(rest, &value))
            return refuse(input, word, "is not an index and a number, such as 3:0.5");
        if (index > MOST_COLUMNS)
            return data_error("%s, %s: the index of %s is too large, past the limit of %d columns",
                              input->name, source_line(input, word.begin).text,
                              text_excerpt(word).text, MOST_COLUMNS);
        if (index <= previous)
            return refuse(input, word, "is out of order; the indices of a line must rise");
        if (index < reader->request->first_index)
            return refuse(input, word, "has the index 0, but the fitted file counted from 1");
        entries_add(&reader->list, reader->rows, index, value);
        reader->lowest = index < reader->lowest ? index : reader->lowest;
        reader->pairs++;
        previous = index;
    }
    reader->highest = previous > reader->highest ? previous : reader->highest;
    return STATUS_OK;
}

static exit_status read_features(feature_reader *reader, array *values)
{
    const array_request *request = reader->request;
    span text = without_byte_order_mark(request->input->bytes);
    double label;
    for (sample_line sample; take_sample(&text, &sample); reader->rows++)
        if (read_label(request->input, sample.label, &label) || read_pairs(reader, sample.pairs))
            return STATUS_BAD_DATA;
    source_release(request->input, request->input->bytes);

    int first = request->first_index >= 0 ? request->first_index : reader->lowest > 0;
    if (check_sparse_shape(request->name, reader->rows, reader->highest + 1 - first,
                           reader->pairs + reader->rows))
        return STATUS_BAD_DATA;
    *values = array_sparse(reader->rows, reader->highest + 1, &reader->list);
    values->first_index = first;
    values->X.cols -= first; /* column 0 is then empty */
    values->X.starts = (const int64_t *)values->X.starts + first;
    return STATUS_OK;
}

static exit_status read_variable(const array_request *request, array *values)
{
    if (strcmp(request->variable, "X") != 0)
        return read_vector(request->input, strcmp(request->variable, "qid") == 0, values);
    feature_reader reader = {.request = request, .lowest = INT64_MAX};
    exit_status status = read_features(&reader, values);
    free(reader.list.entries);
    return status;
}

const array_format LIBSVM_FORMAT = {true, recognises, list_variables, read_variable};
