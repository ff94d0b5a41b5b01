/* A model file as a tree of JSON, and checked access to its members. */
#ifndef PAUCA_CLI_DOCUMENT_H
#define PAUCA_CLI_DOCUMENT_H

#include <cjson/cJSON.h>

#include "base/messages.h"
#include "base/text.h"

/* Prints the error and returns NULL unless the file is a model of a version that we read. */
cJSON *document_open(const char *path, const char *name);

/* The first fault is printed and kept in status. Functions then return harmless values, so a caller
 * need only look at the end. */
typedef struct {
    const char *name; /* of the file */
    exit_status status;
} document_check;

/* Says that the member with this key must be as expected. */
void document_refuse(document_check *check, const char *key, const char *expected);

/* Of an object or a list, which may be NULL. */
static inline const cJSON *first_of(const cJSON *items)
{
    return items ? items->child : NULL;
}

/* NULL if it is absent or null. */
const cJSON *member(const cJSON *object, const char *key);

const cJSON *member_object(document_check *check, const cJSON *object, const char *key);
const cJSON *member_array(document_check *check, const cJSON *object, const char *key);
span member_text(document_check *check, const cJSON *object, const char *key);
bool member_bool(document_check *check, const cJSON *object, const char *key);
double member_number(document_check *check, const cJSON *object, const char *key);

/* A whole number from 0 to end - 1. */
int64_t member_index(document_check *check, const cJSON *object, const char *key, int64_t end);

#endif
