/* Parses a command's arguments by a table of options, which also makes its help. */
#ifndef PAUCA_CLI_OPTIONS_H
#define PAUCA_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/messages.h"

/* The values of an option that may be repeated. The caller frees items. */
typedef struct {
    const char **items;
    int count;
} string_list;

typedef struct {
    char text[16];
} choice_word;

/* A row of the table. It is a heading if it has only help. Otherwise it sets one of the pointers
 * from flag to list, whose type decides how the value is read. */
typedef struct {
    const char *name;         /* without the dashes */
    const char *placeholder;  /* of the value; for a choice, the words with '|' between them */
    const char *help;         /* is wrapped to fit */
    const char *default_help; /* NULL to show the value that the option has before parsing */
    bool *flag;
    double *real;
    int64_t *integer;
    uint64_t *natural;
    int *choice;       /* the position of the word in placeholder */
    choice_word *word; /* or the word itself, as placeholder spells it */
    const char **string;
    string_list *list;
    double least, most; /* the range of real or integer; most = 0 is no limit */
    bool exclusive;     /* least and most themselves are refused */
    char letter;        /* 0, or the short name of an option that has a value */
    bool *given;        /* NULL, or set when the option is used */
} command_option;

typedef struct {
    const char *name;        /* of the command */
    const char *help_before; /* "Usage: ...", then paragraphs, with blank lines between them */
    const char *examples;
    const char **second_operand; /* NULL, or where the command's second file goes */
    const char *operands;        /* NULL, or what they are, if not just data files */
    command_option *options;     /* NULL to begin with */
    int option_count;
} command_syntax;

void options_append(command_syntax *syntax, const command_option *rows, size_t bytes);

/* Adds the rows that follow syntax to its table. */
#define OPTIONS_ADD(syntax, ...)                                                                   \
    options_append(syntax, (command_option[]){__VA_ARGS__}, sizeof((command_option[]){__VA_ARGS__}))

/* argv[0] is the command's name, and *operand receives its first argument that is no option.
 * If help is asked for, prints it and returns STATUS_HELPED. Frees the table. */
exit_status options_parse(command_syntax *syntax, int argc, char **argv, const char **operand);

#endif
