/* Pairs the columns of the dictionary with those of the signals. */
#include <inttypes.h>

#include "base/memory.h"
#include "encode/encode.h"
#include "namesakes.h"

/* A header of numbers, such as wavelengths, reads as a row unless the user says otherwise. */
static bool share_ordered_first_row(const dataset *dictionary, const dataset *signals)
{
    const double *row = signals->X.values, *atom = dictionary->X.values;
    if (dictionary->file.format || signals->file.format || table_has_header(&dictionary->file) ||
        table_has_header(&signals->file) || signals->file.options.header.mode != HEADER_DETECT ||
        signals->X.cols < 4)
        return false;
    for (int64_t j = 0; j < signals->X.cols; j++)
        if (row[j] != atom[j] ||
            (j > 0 && (row[j] == row[j - 1] || (row[j] > row[j - 1]) != (row[1] > row[0]))))
            return false;
    return true;
}

/* The same names may come in any order. Other names pair by position, unless that is in doubt. */
static exit_status match_names(dataset *dictionary, const dataset *signals)
{
    int64_t *places = allocate(signals->X.cols, sizeof *places), moved = -1, absent = -1;
    find_namesakes(&dictionary->file, signals, places);
    for (int64_t j = signals->X.cols - 1; j >= 0; j--) {
        if (places[j] < 0)
            absent = j;
        else if (places[j] != j)
            moved = j;
    }
    exit_status status = moved >= 0 && absent < 0 ? dataset_reorder(dictionary, places) : STATUS_OK;
    free(places);
    if (moved < 0 || absent < 0)
        return status;
    return data_error("cannot pair the columns of %s with those of %s, which has %s in another "
                      "place and lacks %s; give both files the same names",
                      signals->file.input.name, dictionary->file.input.name,
                      text_excerpt(signals->names[moved]).text,
                      text_excerpt(signals->names[absent]).text);
}

exit_status match_columns(dataset *dictionary, const dataset *signals)
{
    const char *signal_file = signals->file.input.name, *atom_file = dictionary->file.input.name;
    int64_t length = signals->X.cols;
    if (dictionary->X.cols != length)
        return data_error("the signals in %s have %" PRId64 " value%s each, but the atoms in %s "
                          "have %" PRId64 "; %s",
                          signal_file, length, plural(length), atom_file, dictionary->X.cols,
                          dictionary->X.rows == length || signals->X.rows == dictionary->X.cols
                              ? "each must be a row, so one file may need transposing, by "
                                "--transpose or --atoms-in"
                              : "--ignore and --dictionary-ignore leave columns out");
    if (share_ordered_first_row(dictionary, signals))
        return data_error("cannot tell whether the first rows of %s and %s hold column names or "
                          "data, since they have the same ordered numbers; say which with "
                          "--header or --no-header",
                          signal_file, atom_file);
    return table_has_header(&dictionary->file) && table_has_header(&signals->file)
               ? match_names(dictionary, signals)
               : STATUS_OK;
}
