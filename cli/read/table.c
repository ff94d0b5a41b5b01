/* The columns of a table and their names. chunks.c reads the values. */
#include "read/table.h"

#include <inttypes.h>

#include "base/memory.h"

enum { LONGEST_DEFAULT_NAME = 24, NAMES_TO_LIST = 12 };

static bool same_bytes(span a, span b)
{
    return span_length(a) == span_length(b) && memcmp(a.begin, b.begin, span_length(a)) == 0;
}

/* It is empty, or what pandas or readr put in the place of an empty name. */
static bool is_index_name(span name)
{
    static const char pandas[] = "Unnamed: 0";
    return span_length(name) == 0 || same_bytes(name, span_of("...1")) ||
           (span_length(name) >= strlen(pandas) && !memcmp(name.begin, pandas, strlen(pandas)));
}

/* Returns an earlier column of the very same name, or -1. */
static int64_t index_name(table *data, int64_t column)
{
    table_column *added = &data->columns[column];
    text_entry *entry = text_index_add(&data->names, added->name, -1);
    for (int64_t other = entry->value; other >= 0; other = data->columns[other].next_alike)
        if (same_bytes(data->columns[other].name, added->name))
            return other;
    added->next_alike = entry->value;
    entry->value = column;
    return -1;
}

static void make_default_names(table *data)
{
    char *next = data->name_storage = allocate(data->layout.columns, LONGEST_DEFAULT_NAME);
    for (int64_t column = 0; column < data->layout.columns; column++) {
        int length = snprintf(next, LONGEST_DEFAULT_NAME, "V%" PRId64, column + 1);
        data->columns[column].name = (span){next, next + length};
        next += length;
        index_name(data, column);
    }
}

static exit_status read_names(table *data)
{
    const table_layout *layout = &data->layout;
    char *next = data->name_storage = allocate((int64_t)span_length(layout->header), 1);
    field_cursor cursor = fields_of(layout->header, layout->separator);
    for (int64_t column = 0; column < layout->columns; column++) {
        field cell = {.text = {cursor.rest.begin, cursor.rest.begin}};
        if (column > 0 || !layout->header_short)
            cell = take_field(&cursor);
        span name = data->columns[column].name = field_unescape(cell, next);
        next += span_length(name);

        if (!text_is_utf8(name))
            return data_error("%s: the name is not UTF-8 text; save the file in UTF-8",
                              table_locate(data, cell.text.begin, column).text);
        if (column == data->row_name_columns && is_index_name(name)) {
            data->roles[column] = ROLE_IGNORED;
            data->row_name_columns++;
        } else if (span_length(name) == 0) {
            data->roles[column] = ROLE_EMPTY;
        }
        int64_t twin = span_length(name) > 0 ? index_name(data, column) : -1;
        if (twin >= 0)
            return data_error("%s: duplicate name, which column %" PRId64 " has too",
                              table_locate(data, cell.text.begin, column).text, twin + 1);
    }
    return STATUS_OK;
}

exit_status table_open(table *data, const char *path, const table_options *options)
{
    *data = (table){.options = *options};
    if (source_open(&data->input, path) || layout_detect(&data->layout, &data->input, options))
        return STATUS_BAD_DATA;

    data->columns = allocate(data->layout.columns, sizeof *data->columns);
    data->roles = allocate(data->layout.columns, sizeof *data->roles);
    if (data->layout.header.begin)
        return read_names(data);
    make_default_names(data);
    return STATUS_OK;
}

int64_t table_find(const table *data, span name)
{
    const text_entry *entry = text_index_find(&data->names, name);
    if (entry) {
        for (int64_t column = entry->value; column >= 0; column = data->columns[column].next_alike)
            if (same_bytes(data->columns[column].name, name))
                return column;
        return data->columns[entry->value].next_alike < 0 ? entry->value : -1;
    }
    cell_value number = cell_read(name);
    if (!data->layout.header.begin && number.kind == CELL_NUMBER && number.mark == MARK_NONE &&
        number.value >= 1 && number.value <= (double)data->layout.columns)
        return (int64_t)number.value - 1;
    return -1;
}

exit_status table_not_found(const table *data, const char *option, span name)
{
    const table_layout *layout = &data->layout;
    const text_entry *entry = text_index_find(&data->names, name);
    if (entry) {
        const table_column *last = &data->columns[entry->value];
        return usage_error("%s: %s could mean column %s or %s of %s", option,
                           text_excerpt(name).text,
                           text_excerpt(data->columns[last->next_alike].name).text,
                           text_excerpt(last->name).text, data->input.name);
    }
    if (!layout->header.begin)
        return usage_error("%s: %s has no column %s; it seems to have no header, so its columns "
                           "are V1 to V%" PRId64 " (use --header if line %" PRId64 " holds names)",
                           option, data->input.name, text_excerpt(name).text, layout->columns,
                           source_line(&data->input, layout->body.begin));

    char list[NAMES_TO_LIST * (sizeof(excerpt) + 2)] = "";
    size_t used = 0;
    int64_t column = 0;
    for (; column < layout->columns && column < NAMES_TO_LIST; column++)
        if (span_length(data->columns[column].name) > 0)
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "",
                                     text_excerpt(data->columns[column].name).text);
    return usage_error("%s: %s has no column %s; the names on line %" PRId64 " are %s%s", option,
                       data->input.name, text_excerpt(name).text,
                       source_line(&data->input, layout->header.begin), list,
                       column < layout->columns ? ", ..." : "");
}

table_place table_locate(const table *data, const char *position, int64_t column)
{
    span name = column < data->layout.columns ? data->columns[column].name : span_of("");
    bool named = span_length(name) > 0;
    table_place place;
    snprintf(place.text, sizeof place.text, "%s, line %" PRId64 ", column %" PRId64 "%s%s%s",
             data->input.name, source_line(&data->input, position), column + 1, named ? " (" : "",
             named ? text_excerpt(name).text : "", named ? ")" : "");
    return place;
}

void table_release_text(table *data)
{
    for (int64_t column = 0; data->columns && column < data->layout.columns; column++) {
        free(data->columns[column].labels);
        data->columns[column].labels = NULL;
    }
    source_close(&data->input);
}

void table_close(table *data)
{
    table_release_text(data);
    for (int64_t column = 0; data->columns && column < data->layout.columns; column++)
        free(data->columns[column].numbers);
    free(data->matrix);
    text_index_destroy(&data->names);
    free(data->name_storage);
    free(data->roles);
    free(data->columns);
    free(data->layout.numeric);
}
