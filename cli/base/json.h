/* Writes indented JSON. */
#ifndef PAUCA_CLI_JSON_H
#define PAUCA_CLI_JSON_H

#include "base/text.h"

typedef struct {
    FILE *out;
    int depth;
    int line_depth;   /* 0, or the depth of the object or array that is being kept on one line */
    bool has_members; /* the innermost open object or array */
} json_writer;

/* An object is json_open, then a key and a value for each member, then json_close. */
void json_open(json_writer *json);
void json_close(json_writer *json);

/* An array likewise, with json_item in the place of a key. */
void json_open_array(json_writer *json);
void json_close_array(json_writer *json);

/* Keeps what was just opened on one line. */
void json_one_line(json_writer *json);

/* These return json, to be passed to the function that writes the value. */
json_writer *json_key(json_writer *json, const char *key);
json_writer *json_key_text(json_writer *json, span key);
json_writer *json_item(json_writer *json);

/* A byte that is not UTF-8 becomes U+FFFD. */
void json_text(json_writer *json, span text);
void json_count(json_writer *json, uint64_t count);
void json_bool(json_writer *json, bool value);

/* Reads back as the same double. NaN and infinity, which JSON lacks, become null. */
void json_number(json_writer *json, double value);

#endif
