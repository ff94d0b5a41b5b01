/* The first records of a text as they look under one separator: the evidence for its layout. */
#ifndef PAUCA_CLI_SAMPLE_H
#define PAUCA_CLI_SAMPLE_H

#include "read/records.h"

enum { SAMPLE_RECORDS = 256 };

typedef struct {
    span whole;
    span content; /* without a leading '#' */
    bool comment;
    int64_t fields;
    int64_t width; /* fields up to the last one that is not empty */
    int64_t numbers, words;
    int64_t misplaced_words;   /* in numeric columns */
    int64_t known_name_field;  /* from 1; 0 if no field has the known name */
    const char *runaway_quote; /* NULL, or where it opens */
} sampled_record;

typedef struct {
    char separator;
    sampled_record records[SAMPLE_RECORDS]; /* none empty; of a run of comments, the last two */
    int count;
    int64_t width, fields; /* of a typical row */
    bool *numeric;         /* for each of those columns, whether the later records have a number */
    int64_t numeric_count;
} sample;

/* The part of text that a sample would cover if it had no quoted line breaks. */
span sample_extent(span text);

/* known_name may be NULL. */
sample *sample_create(span text, char separator, const char *known_name);
void sample_destroy(sample *evidence);

#endif
