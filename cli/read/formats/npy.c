#include "read/formats/npy.h"

#include "read/formats/words.h"

static const char DAMAGED[] = "has a damaged .npy header";

/* The header is a dictionary in Python's syntax. */
static bool take_symbol(span *text, const char *symbol)
{
    *text = text_trim(*text);
    return skip_prefix(text, symbol);
}

static bool take_string(span *text, span *string)
{
    if (!take_symbol(text, "'") && !take_symbol(text, "\""))
        return false;
    const char *closing = memchr(text->begin, text->begin[-1], span_length(*text));
    if (!closing)
        return false;
    *string = (span){text->begin, closing};
    text->begin = closing + 1;
    return true;
}

static const char *parse_type(span *text, raw_array *raw)
{
    span type;
    if (take_symbol(text, "["))
        return "holds records, not a matrix of numbers; save it as a plain array or as CSV";
    if (!take_string(text, &type) || span_length(type) < 2)
        return DAMAGED;
    raw->swapped = *type.begin == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    type.begin += *type.begin && strchr("<>|=", *type.begin);
    raw->kind = *type.begin++;
    if (raw->kind == 'c')
        return "holds complex numbers; only real ones can be used";
    if (raw->kind == 'O')
        return "holds pickled Python objects, which are never loaded; save an array of numbers";

    int64_t size = 0;
    bool known = take_count(&type, &size) && type.begin == type.end && size > 0 && size < INT32_MAX;
    bool is_word = size == 1 || size == 2 || size == 4 || size == 8;
    known &= raw_is_text(raw) || (raw->kind == 'b' && size == 1) ||
             (is_word && (raw->kind == 'i' || raw->kind == 'u' || (raw->kind == 'f' && size > 1)));
    raw->size = !known ? 0 : raw->kind == 'U' ? 4 * size : size;
    return known ? NULL : "has an element type that is no integer, nor a float of up to 64 bits";
}

static const char *parse_shape(span *text, raw_array *raw)
{
    if (!take_symbol(text, "("))
        return DAMAGED;
    raw->count = 1;
    for (raw->dims = 0; !take_symbol(text, ")"); raw->dims++) {
        int64_t size;
        if (!take_count(text, &size))
            return DAMAGED;
        if (raw->dims < MOST_ARRAY_DIMS)
            raw->shape[raw->dims] = size;
        if (__builtin_mul_overflow(raw->count, size, &raw->count))
            return "has a header that claims more data than any file holds";
        skip_prefix(text, "L"); /* as Python 2 wrote it */
        if (!take_symbol(text, ",") && !span_starts_with(*text, ")"))
            return DAMAGED;
    }
    return NULL;
}

static const char *parse_order(span *text, raw_array *raw)
{
    raw->fortran = take_symbol(text, "True");
    return raw->fortran || take_symbol(text, "False") ? NULL : DAMAGED;
}

static const char *parse_dictionary(span text, raw_array *raw)
{
    static const struct {
        const char *key;
        const char *(*parse)(span *text, raw_array *raw);
    } members[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { MEMBERS = sizeof members / sizeof *members };
    unsigned seen = 0;
    if (!take_symbol(&text, "{"))
        return DAMAGED;
    for (span key; take_string(&text, &key); take_symbol(&text, ",")) {
        int k = 0;
        while (k < MEMBERS && !same_bytes(key, span_of(members[k].key)))
            k++;
        const char *fault =
            k < MEMBERS && take_symbol(&text, ":") ? members[k].parse(&text, raw) : DAMAGED;
        if (fault)
            return fault;
        seen |= 1U << k;
    }
    return seen == (1U << MEMBERS) - 1 && take_symbol(&text, "}") ? NULL : DAMAGED;
}

const char *npy_parse_header(span bytes, raw_array *raw)
{
    *raw = (raw_array){0};
    if (!skip_prefix(&bytes, NPY_MAGIC) || span_length(bytes) < 6)
        return DAMAGED;
    const unsigned char *version = (const unsigned char *)bytes.begin, *digits = version + 2;
    if (*version < 1 || *version > 3)
        return "is in an unknown version of the .npy format";
    size_t digit_count = *version == 1 ? 2 : 4, length = 0;
    for (size_t k = 0; k < digit_count; k++)
        length |= (size_t)digits[k] << 8 * k;
    bytes.begin += 2 + digit_count;
    if (length > span_length(bytes))
        return "is cut short within its header";
    raw->data = bytes.begin + length;
    return parse_dictionary((span){bytes.begin, raw->data}, raw);
}

exit_status npy_parse(span bytes, const char *name, raw_array *raw)
{
    const char *fault = npy_parse_header(bytes, raw);
    if (fault)
        return data_error("%s %s", name, fault);
    double claimed = (double)raw->count * (double)raw->size, held = (double)(bytes.end - raw->data);
    if (claimed > held)
        return data_error(
            "%s is cut short: its header claims %.0f bytes of data, but it holds %.0f", name,
            claimed, held);
    if (claimed < held) /* as when arrays are saved to one open file in turn */
        return data_error("%s holds %.0f bytes after the %.0f that its header describes; save one "
                          "array to a file",
                          name, held - claimed, claimed);
    return STATUS_OK;
}

static bool recognises(span bytes)
{
    return span_starts_with(bytes, NPY_MAGIC);
}

static exit_status read_npy(const array_request *request, array *values)
{
    raw_array raw;
    if (npy_parse(request->input->bytes, request->name, &raw))
        return STATUS_BAD_DATA;
    return array_from_raw(values, &raw, NULL, request);
}

const array_format NPY_FORMAT = {.recognises = recognises, .read = read_npy};
