#include "base/options.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>

#include "base/help.h"
#include "base/memory.h"
#include "base/suggest.h"

/* getopt_long returns 1 for an operand, and this plus the row for one of our options. */
enum { OPERAND = 1, FIRST_OPTION = 256 };

/* What other programs call our options. */
static const struct {
    const char *theirs, *ours;
} SYNONYMS[] = {{"lambda", "alpha"},     {"penalty", "alpha"},  {"cv", "folds"},
                {"nlambda", "n-alphas"}, {"n-jobs", "threads"}, {"jobs", "threads"},
                {"response", "target"},  {"label", "target"},   {"random-state", "seed"},
                {"exclude", "ignore"},   {"drop", "ignore"},    {"n-nonzero", "nonzeros"},
                {"k", "nonzeros"},       {"html", "report"},    {"save", "output"}};

void options_append(command_syntax *syntax, const command_option *rows, size_t bytes)
{
    syntax->options =
        reallocate(syntax->options, (size_t)syntax->option_count * sizeof *rows + bytes);
    memcpy(syntax->options + syntax->option_count, rows, bytes);
    syntax->option_count += (int)(bytes / sizeof *rows);
}

static bool in_range(const command_option *option, double value)
{
    double most = option->most > 0 ? option->most : INFINITY;
    if (option->exclusive)
        return value > option->least && value < most;
    return isfinite(value) && value >= option->least && value <= most;
}

static exit_status set_number(const command_option *option, const char *value)
{
    char *end;
    bool valid;
    errno = 0;
    if (option->real) {
        *option->real = strtod(value, &end) + 0.0; /* the sum turns -0 into 0 */
        valid = in_range(option, *option->real);
    } else if (option->integer) {
        *option->integer = strtoll(value, &end, 10);
        valid = errno == 0 && in_range(option, (double)*option->integer);
    } else {
        *option->natural = strtoull(value, &end, 10);
        valid = errno == 0 && !strchr(value, '-');
    }
    if (valid && end != value && *end == '\0')
        return STATUS_OK;

    char limit[48] = "";
    if (option->most > 0)
        snprintf(limit, sizeof limit, " and %s %g", option->exclusive ? "below" : "at most",
                 option->most);
    return usage_error("--%s must be a %s %s %g%s, not %s", option->name,
                       option->real ? "number" : "whole number",
                       option->exclusive ? "above" : "of at least", option->least, limit,
                       text_excerpt(span_of(value)).text);
}

static exit_status set_choice(const command_option *option, const char *value)
{
    const char *word = option->placeholder;
    suggestion best = {.typed = span_of(value)};
    for (int position = 0; *word; position++) {
        const char *end = word + strcspn(word, "|");
        if (text_compare_caseless((span){word, end}, span_of(value)) == 0) {
            if (option->choice)
                *option->choice = position;
            else
                snprintf(option->word->text, sizeof option->word->text, "%.*s", (int)(end - word),
                         word);
            return STATUS_OK;
        }
        suggestion_offer(&best, (span){word, end});
        word = *end ? end + 1 : end;
    }
    return usage_error("--%s must be one of %s, not %s%s", option->name, option->placeholder,
                       text_excerpt(span_of(value)).text, suggestion_phrase(&best).text);
}

static exit_status set_option(const command_option *option, const char *value)
{
    if (option->given)
        *option->given = true;
    if (option->flag) {
        *option->flag = true;
    } else if (option->string) {
        *option->string = value;
    } else if (option->list) {
        string_list *list = option->list;
        list->items = reallocate(list->items, (size_t)(list->count + 1) * sizeof *list->items);
        list->items[list->count++] = value;
    } else {
        return option->choice || option->word ? set_choice(option, value)
                                              : set_number(option, value);
    }
    return STATUS_OK;
}

static exit_status set_operand(const command_syntax *syntax, const char **operand,
                               const char *value)
{
    if (*operand && syntax->second_operand)
        operand = syntax->second_operand;
    if (*operand)
        return usage_error("%s takes %s, but got %s after %s", syntax->name,
                           syntax->second_operand ? "two files" : "one file",
                           text_excerpt(span_of(value)).text, text_excerpt(span_of(*operand)).text);
    *operand = value;
    return STATUS_OK;
}

static struct option *getopt_table(const command_syntax *syntax)
{
    struct option *table = allocate(syntax->option_count + 1, sizeof *table), *next = table;
    for (int k = 0; k < syntax->option_count; k++) {
        const command_option *option = &syntax->options[k];
        if (option->name)
            *next++ = (struct option){option->name, option->flag ? no_argument : required_argument,
                                      NULL, FIRST_OPTION + k};
    }
    return table;
}

/* The caller frees it. */
static char *getopt_letters(const command_syntax *syntax)
{
    char *letters = allocate(2 * syntax->option_count + 3, 1), *next = stpcpy(letters, "-:");
    for (int k = 0; k < syntax->option_count; k++) {
        if (syntax->options[k].letter) {
            *next++ = syntax->options[k].letter;
            *next++ = ':';
        }
    }
    return letters;
}

/* The option that a result of getopt_long stands for, or NULL. */
static const command_option *option_of(const command_syntax *syntax, int code)
{
    for (int k = 0; k < syntax->option_count; k++)
        if (code == FIRST_OPTION + k || code == syntax->options[k].letter)
            return &syntax->options[k];
    return NULL;
}

static exit_status refuse_option(const command_syntax *syntax, const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    suggestion best = {.typed = {name, name + strcspn(name, "=")}};
    for (size_t k = 0; k < sizeof SYNONYMS / sizeof *SYNONYMS; k++) {
        suggestion theirs = {.typed = best.typed};
        suggestion_offer(&theirs, span_of(SYNONYMS[k].theirs));
        if (theirs.nearest.begin && theirs.distance == 0)
            best.typed = span_of(SYNONYMS[k].ours);
    }
    for (int k = 0; k < syntax->option_count; k++)
        if (syntax->options[k].name)
            suggestion_offer(&best, span_of(syntax->options[k].name));
    suggestion_offer(&best, span_of("help"));
    if (best.nearest.begin)
        return usage_error("unknown option %s; did you mean --%s?", argument, best.nearest.begin);
    return usage_error("unknown option %s; see pauca %s --help", argument, syntax->name);
}

static const char *operands_of(const command_syntax *syntax)
{
    if (syntax->operands)
        return syntax->operands;
    return syntax->second_operand ? "two data files" : "a data file";
}

static exit_status parse(const command_syntax *syntax, int argc, char **argv, const char **operand)
{
    *operand = NULL;
    /* Help comes first, while the options still hold their defaults. */
    for (int k = 1; k < argc && strcmp(argv[k], "--") != 0; k++) {
        if (strcmp(argv[k], "--help") == 0 || strcmp(argv[k], "-h") == 0) {
            help_print(syntax);
            return STATUS_HELPED;
        }
    }

    struct option *table = getopt_table(syntax);
    char *letters = getopt_letters(syntax);
    exit_status status = STATUS_OK;
    opterr = 0;
    while (!status) {
        const char *argument = argv[optind];
        int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == -1)
            break;
        const command_option *option = option_of(syntax, code);
        if (option)
            status = set_option(option, optarg);
        else if (code == OPERAND)
            status = set_operand(syntax, operand, argument);
        else if (code == ':')
            status = usage_error("%s needs a value", argument);
        else if (optopt >= FIRST_OPTION)
            status =
                usage_error("--%s takes no value", syntax->options[optopt - FIRST_OPTION].name);
        else
            status = refuse_option(syntax, argument);
    }
    free(letters);
    free(table);

    while (!status && optind < argc) /* after "--" */
        status = set_operand(syntax, operand, argv[optind++]);
    if (!status && !*(syntax->second_operand ? syntax->second_operand : operand))
        status = usage_error("%s needs %s; see pauca %s --help", syntax->name, operands_of(syntax),
                             syntax->name);
    return status;
}

exit_status options_parse(command_syntax *syntax, int argc, char **argv, const char **operand)
{
    exit_status status = parse(syntax, argc, argv, operand);
    free(syntax->options);
    return status;
}
