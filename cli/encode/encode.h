/* What the parts of `pauca encode` share. */
#ifndef PAUCA_CLI_ENCODE_H
#define PAUCA_CLI_ENCODE_H

#include "pursuit/stopping.h"

typedef struct {
    pursuit_settings pursuit; /* its data are the signals */
    dataset_request dictionary;
    const char *algorithm;
    bool dense;
} encode_settings;

typedef struct {
    const encode_settings *settings;
    const dataset *signals;
    pauca_codes *codes;
    int64_t atoms, length;
    int64_t endings[ENDING_COUNT]; /* how many signals had each */
    int64_t unconverged, first_unconverged;
} encode_result;

/* As settings_parse. The caller also frees settings->dictionary.ignore.items. */
exit_status encode_parse(encode_settings *settings, int argc, char **argv);

/* Checks that the files have the same columns, and puts the dictionary's in the signals' order. */
exit_status match_columns(dataset *dictionary, const dataset *signals);

/* For output_write, with the result as its content. */
void encode_print(FILE *out, const void *content);

#endif
