/* Finds the columns that say which sample a row is, and so are no data. */
#include <math.h>

#include "read/delimited/kinds.h"
#include "read/delimited/walker.h"
#include "read/limits.h"

enum { MOST_CANDIDATES = 8 }; /* each costs a pass over the first rows */

static bool is_among(span name, const char *const *words)
{
    while (*words && text_compare_caseless(name, span_of(*words)) != 0)
        words++;
    return *words != NULL;
}

/* Such as id, patient_id and SampleID, but not lipid or ACID. */
static bool is_identifier_name(span name, bool is_first)
{
    static const char *const anywhere[] = {"id", "iid", "eid", "rowid", NULL};
    static const char *const in_front[] = {"index", "row", "sample", "subject", "patient", NULL};
    if (is_among(name, anywhere) || (is_first && is_among(name, in_front)))
        return true;
    if (span_length(name) < 3 || !is_among((span){name.end - 2, name.end}, anywhere))
        return false;
    char before = name.end[-3];
    return before == '_' || before == '.' || before == ' ' || before == '-' ||
           (before >= 'a' && before <= 'z' && name.end[-2] == 'I');
}

/* Its first rows nearly all differ, and are words or, if its name allows that, whole numbers. */
static bool holds_identifiers(const table *data, int64_t column, bool by_name)
{
    cell_walker walker = walker_of(data);
    text_index seen = {0};
    int64_t rows = 0, fitting = 0;
    for (; rows < MOST_GUESSED_LABELS && rows - fitting <= rows / 10 + 2; rows++) {
        span text = walker_cell(&walker, rows, column).text;
        if (!text.begin)
            break;
        cell_value cell = cell_read(text);
        fitting += cell.kind == CELL_TEXT
                       ? !cell_is_dressed_number(text)
                       : by_name && cell.kind == CELL_NUMBER && cell.value == floor(cell.value);
        text_index_add(&seen, text, 0);
    }
    bool found = (are_identifiers(seen.count, rows) && are_identifiers(fitting, rows)) ||
                 (by_name && rows == 1 && fitting == 1);
    text_index_destroy(&seen);
    return found;
}

static int64_t count_leading(const table *data, const char *const *names)
{
    int64_t count = 0;
    while (names[count] && count < data->width &&
           same_bytes(data->names[count], span_of(names[count])))
        count++;
    return count;
}

/* Its files of genotypes start with all of these, and those of phenotypes with the first two. */
static bool recognise_plink(table *data)
{
    static const char *const names[] = {"FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", NULL};
    int64_t count = count_leading(data, names);
    if (count < 2)
        return false;
    memset(data->roles, ROLE_IGNORED, (size_t)count);
    data->name_column = 1;
    return data->from_plink = true;
}

void find_identifiers(table *data)
{
    if (recognise_plink(data))
        return;
    int64_t first = 0;
    while (first < data->width && data->roles[first] == ROLE_ROW_NAMES)
        data->name_column = first++;
    if (first + 1 >= data->width)
        return;
    if (data->roles[first] == ROLE_MATRIX && holds_identifiers(data, first, false)) {
        data->roles[first] = ROLE_ROW_NAMES;
        data->name_column = data->guessed_names = first;
    }
    /* These keep their positions, since without a header nothing would tell them from data. */
    for (int64_t column = first, tried = 0; column < data->width && tried < MOST_CANDIDATES;
         column++) {
        if (data->roles[column] != ROLE_MATRIX ||
            !is_identifier_name(data->names[column], column == first))
            continue;
        tried++;
        if (!holds_identifiers(data, column, true))
            continue;
        data->roles[column] = ROLE_IGNORED;
        if (data->name_column < first)
            data->name_column = column;
    }
}
