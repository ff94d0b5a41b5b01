/* The names of a table's columns, and the messages that use them. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/number_text.h"
#include "base/suggest.h"
#include "read/delimited/row.h"

bool is_index_name(span name)
{
    return span_length(name) == 0 || same_bytes(name, span_of("...1")) ||
           span_starts_with(name, "Unnamed: 0");
}

/* Returns an earlier column of the very same name, or -1. */
static int64_t index_name(table *data, int64_t column)
{
    text_entry *entry = text_index_add(&data->name_index, data->names[column], -1);
    for (int64_t other = entry->value; other >= 0; other = data->columns[other].next_alike)
        if (same_bytes(data->names[other], data->names[column]))
            return other;
    data->columns[column].next_alike = entry->value;
    entry->value = column;
    return -1;
}

static void make_default_names(table *data)
{
    int64_t longest = snprintf(NULL, 0, "V%" PRId64, data->width);
    char *next = data->name_storage = allocate(data->width * longest + LONGEST_FORMATTED, 1);
    for (int64_t column = 0; column < data->width; column++) {
        char *name = next;
        *next++ = 'V';
        next = format_count(next, (uint64_t)column + 1);
        data->names[column] = (span){name, next};
    }
}

static exit_status read_names(table *data)
{
    const table_layout *layout = &data->layout;
    char *next = data->name_storage = allocate((int64_t)span_length(layout->header), 1);
    field_cursor cursor = fields_of(layout->header, layout->separator);
    for (int64_t column = 0; column < data->width; column++) {
        field cell = {.text = {cursor.rest.begin, cursor.rest.begin}};
        if (column > 0 || !layout->header_short)
            cell = take_field(&cursor);
        span name = data->names[column] = field_unescape(cell, next);
        next += span_length(name);

        if (!text_is_utf8(name))
            return data_error("%s: the name is not UTF-8 text; " ENCODING_REMEDY,
                              table_locate(data, cell.text.begin, column).text);
        if ((column == 0 || data->roles[column - 1] == ROLE_ROW_NAMES) && is_index_name(name))
            data->roles[column] = ROLE_ROW_NAMES;
        else if (span_length(name) == 0)
            data->roles[column] = ROLE_EMPTY;
        int64_t twin = span_length(name) > 0 ? index_name(data, column) : -1;
        if (twin >= 0)
            return data_error("%s: duplicate name, which %s %" PRId64 " has too",
                              table_locate(data, cell.text.begin, column).text,
                              data->input.lines ? "line" : "column",
                              data->input.lines ? data->input.lines[twin] : twin + 1);
    }
    return STATUS_OK;
}

exit_status table_name_columns(table *data)
{
    if (table_has_header(data))
        return read_names(data);
    make_default_names(data);
    return STATUS_OK;
}

static int64_t find_by_number(const table *data, span name)
{
    if (!skip_prefix(&name, "V"))
        skip_prefix(&name, "v");
    int64_t number = 0;
    for (; name.begin < name.end && is_digit(*name.begin) && number <= data->width; name.begin++)
        number = 10 * number + (*name.begin - '0');
    return name.begin == name.end && number <= data->width ? number - 1 : -1;
}

int64_t table_find(const table *data, span name)
{
    if (!table_has_header(data))
        return find_by_number(data, name);
    const text_entry *entry = text_index_find(&data->name_index, name);
    if (!entry)
        return -1;
    for (int64_t column = entry->value; column >= 0; column = data->columns[column].next_alike)
        if (same_bytes(data->names[column], name))
            return column;
    return data->columns[entry->value].next_alike < 0 ? entry->value : -1;
}

static bool names_a_row(const table *data, span name)
{
    char separator = data->layout.separator;
    for (span text = data->layout.body; text.begin < text.end;) {
        field_cursor cursor = fields_of(take_record(&text, separator), separator);
        if (text_compare_caseless(take_field(&cursor).text, name) == 0)
            return cell_read(name).kind == CELL_TEXT;
    }
    return false;
}

static exit_status not_in_array(const table *data, const char *option, span name)
{
    suggestion best = {.typed = name};
    for (int64_t k = 0; k < data->variables.count; k++)
        suggestion_offer(&best, span_of(data->variables.items[k].name));
    return usage_error("%s: %s has no column %s; its columns are V1 to V%" PRId64 "%s%s%s", option,
                       data->input.name, text_excerpt(name).text, data->width,
                       data->variables.count > 0 ? ", and its variables " : "",
                       variables_named(&data->variables).text, suggestion_phrase(&best).text);
}

exit_status table_not_found(const table *data, const char *option, span name)
{
    const source *input = &data->input;
    const text_entry *entry = text_index_find(&data->name_index, name);
    if (entry)
        return usage_error("%s: %s could mean column %s or %s of %s", option,
                           text_excerpt(name).text,
                           text_excerpt(data->names[data->columns[entry->value].next_alike]).text,
                           text_excerpt(data->names[entry->value]).text, input->name);
    if (data->format)
        return not_in_array(data, option, name);
    if (names_a_row(data, name))
        return usage_error("%s: %s is the name of a row of %s; if its variables are in %s "
                           "--transpose",
                           option, text_excerpt(name).text, input->name,
                           input->lines ? "columns, leave out" : "rows, give");
    if (!table_has_header(data))
        return usage_error("%s: %s has no column %s; it seems to have no header, so its columns "
                           "are V1 to V%" PRId64 " (use --header if %s holds names)",
                           option, input->name, text_excerpt(name).text, data->width,
                           source_line(input, data->layout.body.begin).text);

    name_list names = {0};
    suggestion best = {.typed = name};
    for (int64_t column = 0; column < data->width; column++) {
        if (span_length(data->names[column]) > 0)
            name_list_add(&names, data->names[column]);
        suggestion_offer(&best, data->names[column]);
    }
    return usage_error("%s: %s has no column %s; the names on %s are %s%s", option, input->name,
                       text_excerpt(name).text, source_line(input, data->layout.header.begin).text,
                       names.text, suggestion_phrase(&best).text);
}

static table_place place_of(const table *data, const char *unit, int64_t line, int64_t column,
                            span name)
{
    bool named = span_length(name) > 0;
    table_place place;
    snprintf(place.text, sizeof place.text, "%s, %s %" PRId64 ", column %" PRId64 "%s%s%s",
             data->input.name, unit, line, column, named ? " (" : "",
             named ? text_excerpt(name).text : "", named ? ")" : "");
    return place;
}

table_place table_locate(const table *data, const char *position, int64_t column)
{
    const source *input = &data->input;
    span name = column < data->width ? data->names[column] : span_of("");
    int64_t line = source_line_number(input, position);
    if (input->lines && column < input->line_count)
        return place_of(data, "line", input->lines[column], line, name);
    return place_of(data, "line", line, column + 1, name);
}

table_place table_locate_row(const table *data, int64_t row, int64_t column)
{
    span name = table_has_header(data) ? data->names[column] : span_of("");
    if (!data->format && data->input.bytes.begin) {
        span text = data->layout.body, record = text;
        for (int64_t k = 0; k <= row; k++)
            take_row(data, &text, text.end, &record);
        return table_locate(data, record.begin, column);
    }
    bool swap = data->options.transpose;
    return place_of(data, "row", (swap ? column : row) + 1, (swap ? row : column) + 1, name);
}

exit_status table_refuse_value(const table *data, int64_t row, int64_t column, double value)
{
    const char *remedy = data->options.missing_remedy;
    if (!isnan(value))
        return data_error("%s: the value is infinite", table_locate_row(data, row, column).text);
    return data_error("%s: missing value (NaN); fill it in%s%s",
                      table_locate_row(data, row, column).text, remedy ? ", or " : "",
                      remedy ? remedy : "");
}

exit_status table_refuse_label(const table *data, const table_place *place, int64_t column,
                               span label)
{
    const coded_labels *known = data->columns[column].labels;
    name_list names = {0};
    suggestion best = {.typed = label};
    for (int64_t code = 0; code < known->count; code++) {
        name_list_add(&names, known->names[code]);
        suggestion_offer(&best, known->names[code]);
    }
    return data_error("%s: %s is a label that the fitted data did not have; they had %s%s",
                      place->text, text_excerpt(label).text, names.text,
                      suggestion_phrase(&best).text);
}
