#include "base/help.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

#include "base/text.h"

enum { HELP_COLUMN = 25, LINE_WIDTH = 80 };

static const char USAGE[] = "Usage: ";

static bool as_man_page;

void help_as_man_page(void)
{
    as_man_page = true;
}

/* In brackets, or empty. */
typedef struct {
    char text[64];
} default_text;

static default_text default_of(const command_option *option)
{
    default_text shown = {""};
    const char *word = option->default_help;
    if (!word)
        word = option->word ? option->word->text : (option->string ? *option->string : NULL);
    if (word)
        snprintf(shown.text, sizeof shown.text, "[%s]", word);
    else if (option->real)
        snprintf(shown.text, sizeof shown.text, "[%g]", *option->real);
    else if (option->integer)
        snprintf(shown.text, sizeof shown.text, "[%" PRId64 "]", *option->integer);
    else if (option->natural)
        snprintf(shown.text, sizeof shown.text, "[%" PRIu64 "]", *option->natural);
    return shown;
}

/* Continues a line that has the given width, or starts another. Returns the new width. */
static int print_word(const char *word, int length, int width)
{
    if (width + 1 + length > LINE_WIDTH)
        width = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
    return width + printf(" %.*s", length, word);
}

static void print_option(const command_option *option)
{
    int width = printf("  --%s", option->name);
    if (!option->flag)
        width += printf(" %s", option->placeholder);
    if (option->letter)
        width += printf(", -%c %s", option->letter, option->placeholder);
    width = width < HELP_COLUMN - 1 ? width + printf("%*s", HELP_COLUMN - 1 - width, "")
                                    : LINE_WIDTH; /* the help starts on the next line */
    for (const char *word = option->help; *word; word += strspn(word, " \n")) {
        int length = (int)strcspn(word, " \n");
        width = print_word(word, length, width);
        word += length;
    }
    default_text shown = default_of(option);
    if (*shown.text)
        print_word(shown.text, (int)strlen(shown.text), width);
    putchar('\n');
}

static void print_plain(const command_syntax *syntax)
{
    fputs(syntax->help_before, stdout);
    for (int k = 0; k < syntax->option_count; k++) {
        if (syntax->options[k].name)
            print_option(&syntax->options[k]);
        else
            printf("\n%s\n", syntax->options[k].help);
    }
    printf("\nExit status: 0 success, 1 bad data, 2 bad usage, 3 no convergence.\n\nExamples:\n%s",
           syntax->examples);
}

static void print_escaped(span text)
{
    static const char *const escapes[UCHAR_MAX + 1] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at == '.' && (at == text.begin || at[-1] == '\n'))
            fputs("\\&", stdout); /* it would start a request */
        if (escapes[(unsigned char)*at])
            fputs(escapes[(unsigned char)*at], stdout);
        else
            putchar(*at);
    }
}

void roff_print(const char *text)
{
    print_escaped(span_of(text));
}

static void print_roff_option(const command_option *option)
{
    fputs(".TP\n\\fB\\-\\-", stdout);
    roff_print(option->name);
    if (option->letter)
        printf("\\fR, \\fB\\-%c", option->letter);
    if (!option->flag) {
        fputs(" \\fI", stdout);
        roff_print(option->placeholder);
    }
    fputs("\\fR\n", stdout);
    roff_print(option->help);
    default_text shown = default_of(option);
    if (*shown.text)
        putchar(' ');
    roff_print(shown.text);
    putchar('\n');
}

static void print_roff(const command_syntax *syntax)
{
    fputs(".SH PAUCA ", stdout);
    for (const char *at = syntax->name; *at; at++)
        putchar(toupper((unsigned char)*at));
    /* The usage, and then paragraphs, with blank lines between them. */
    const char *part = syntax->help_before + strlen(USAGE), *end = strstr(part, "\n\n");
    fputs("\n\\fB", stdout);
    for (const char *after = "\\fR\n.PP\n"; end; after = "\n.PP\n") {
        print_escaped((span){part, end});
        fputs(after, stdout);
        part = end + 2;
        end = strstr(part, "\n\n");
    }
    roff_print(part);
    for (int k = 0; k < syntax->option_count; k++) {
        if (syntax->options[k].name)
            print_roff_option(&syntax->options[k]);
        else
            printf(".SS %s\n", syntax->options[k].help);
    }
    fputs(".SS Examples:\n.EX\n", stdout);
    roff_print(syntax->examples);
    fputs(".EE\n", stdout);
}

void help_print(const command_syntax *syntax)
{
    if (as_man_page)
        print_roff(syntax);
    else
        print_plain(syntax);
}
