#include "saved/document.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/output.h"
#include "saved/format.h"

enum { FIRST_BYTES = 1 << 16, MOST_MEGABYTES = 256 };

static const char BLANKS[] = " \t\r\n", BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool may_be_an_object(const char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    return text[strspn(text, BLANKS)] == '{';
}

static exit_status refuse_kind(const char *name)
{
    return data_error("%s is not a model; a command such as pauca lasso saves one with -o", name);
}

/* Sets *text, which ends in NUL and which the caller frees. */
static exit_status read_all(FILE *in, const char *name, char **text, size_t *length)
{
    for (size_t room = FIRST_BYTES;; room *= 2) {
        *text = reallocate(*text, room + 1);
        *length += fread(*text + *length, 1, room - *length, in);
        (*text)[*length] = '\0';
        if (ferror(in))
            return data_error("cannot read %s: %s", name, strerror(errno));
        if (!may_be_an_object(*text))
            return refuse_kind(name);
        if (*length < room)
            return STATUS_OK;
        if (room >= (size_t)MOST_MEGABYTES << 20)
            return data_error("%s is too large for a model: the limit is %d MB", name,
                              MOST_MEGABYTES);
    }
}

static exit_status parse(const char *text, size_t length, const char *name, cJSON **document)
{
    if (!text_is_utf8((span){text, text + length}))
        return data_error("%s is not UTF-8, as a model must be", name);
    const char *end = text;
    *document = cJSON_ParseWithLengthOpts(text, length + 1, &end, true);
    if (*document)
        return STATUS_OK;
    int64_t line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
    return data_error("%s, line %" PRId64 ": not valid JSON; the file is damaged or cut short",
                      name, line);
}

static exit_status check_version(const cJSON *document, const char *name)
{
    const char *format = cJSON_GetStringValue(member(document, "format"));
    if (!format || strcmp(format, MODEL_FORMAT) != 0)
        return refuse_kind(name);
    document_check check = {name};
    double version = member_number(&check, document, "version");
    if (check.status || version == MODEL_VERSION)
        return check.status;
    return data_error("%s has format version %g, but this pauca reads version %d; use a later one",
                      name, version, MODEL_VERSION);
}

cJSON *document_open(const char *path, const char *name)
{
    FILE *in = is_standard_stream(path) ? stdin : fopen(path, "r");
    if (!in) {
        message("error", "cannot open %s: %s", name, strerror(errno));
        return NULL;
    }
    char *text = NULL;
    size_t length = 0;
    cJSON *document = NULL;
    if (read_all(in, name, &text, &length) || parse(text, length, name, &document) ||
        check_version(document, name)) {
        cJSON_Delete(document);
        document = NULL;
    }
    free(text);
    if (!is_standard_stream(path))
        fclose(in);
    return document;
}

void document_refuse(document_check *check, const char *key, const char *expected)
{
    if (!check->status)
        check->status = data_error("%s is damaged: %s must be %s", check->name,
                                   text_excerpt(span_of(key)).text, expected);
}

const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *item =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

static const cJSON *member_of_kind(document_check *check, const cJSON *object, const char *key,
                                   cJSON_bool (*has_kind)(const cJSON *), const char *kind)
{
    const cJSON *item = member(object, key);
    if (has_kind(item))
        return item;
    document_refuse(check, key, kind);
    return NULL;
}

const cJSON *member_object(document_check *check, const cJSON *object, const char *key)
{
    return member_of_kind(check, object, key, cJSON_IsObject, "an object");
}

const cJSON *member_array(document_check *check, const cJSON *object, const char *key)
{
    return member_of_kind(check, object, key, cJSON_IsArray, "a list");
}

span member_text(document_check *check, const cJSON *object, const char *key)
{
    const cJSON *item = member_of_kind(check, object, key, cJSON_IsString, "text");
    return span_of(item ? item->valuestring : "");
}

bool member_bool(document_check *check, const cJSON *object, const char *key)
{
    return cJSON_IsTrue(member_of_kind(check, object, key, cJSON_IsBool, "true or false"));
}

double member_number(document_check *check, const cJSON *object, const char *key)
{
    double value = cJSON_GetNumberValue(member(object, key));
    if (isfinite(value))
        return value;
    document_refuse(check, key, "a finite number");
    return 0;
}

int64_t member_index(document_check *check, const cJSON *object, const char *key, int64_t end)
{
    double value = cJSON_GetNumberValue(member(object, key));
    if (value >= 0 && value < (double)end && value == floor(value))
        return (int64_t)value;
    char expected[64];
    snprintf(expected, sizeof expected, "a whole number from 0 to %" PRId64, end - 1);
    document_refuse(check, key, expected);
    return 0;
}
