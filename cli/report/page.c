#include "report/page.h"

#include <pauca.h>
#include <stdarg.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;\n"
    "  max-width: 780px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.7em; line-height: 1.2; margin-bottom: .3em }\n"
    "h2 { font-size: 1.15em; margin: 1.9em 0 .5em; border-bottom: 1px solid #d5d9de;\n"
    "  break-after: avoid }\n"
    "h3 { font-size: 1em; margin: 1.4em 0 .2em; break-after: avoid }\n"
    "p { margin: .5em 0 }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: left; padding: .2em 1.2em .2em 0; vertical-align: baseline }\n"
    "th { font-weight: 600; overflow-wrap: normal }\n"
    "tbody tr + tr { border-top: 1px solid #eef0f2 }\n"
    "@media screen { .scroll { max-height: 38em; overflow-y: auto } }\n"
    ".number { text-align: right; white-space: nowrap }\n"
    ".facts th, .facts .value { white-space: nowrap; width: 1% }\n"
    ".facts th:last-child { width: auto }\n"
    ".aside, footer { color: #59626d }\n"
    ".alert { background: #fff4d6; border-left: 4px solid #d99a00; padding: .4em .8em }\n"
    ".bar { width: 30%; padding-right: 0 }\n"
    ".bar div { height: .8em; background: #0072b2; print-color-adjust: exact }\n"
    ".bar .negative { background: #d55e00 }\n"
    "svg { width: 100%; height: auto; font-size: 13px; break-inside: avoid }\n"
    "pre { background: #f4f5f7; padding: .7em 1em; white-space: pre-wrap }\n"
    "footer { margin-top: 2em; font-size: .9em }\n"
    "</style>\n";

static int word_count;
static char **words;

void page_remember_command(int argc, char **argv)
{
    word_count = argc;
    words = argv;
}

void page_text(FILE *out, span text)
{
    static const char special[] = {'<', '>', '&', '"', '\''};
    for (const char *at = text.begin; at < text.end; at++) {
        if (memchr(special, *at, sizeof special)) {
            text_print(out, (span){text.begin, at});
            fprintf(out, "&#%d;", *at);
            text.begin = at + 1;
        }
    }
    text_print(out, text);
}

void page_open(FILE *out, const char *method, span subject)
{
    fprintf(out, "%s<title>%s for ", HEAD, method);
    page_text(out, subject);
    fprintf(out, "</title>\n</head>\n<body>\n<h1>%s for <bdi>", method);
    page_text(out, subject);
    fputs("</bdi></h1>\n", out);
}

/* So that a shell reads it back as one word. */
static void print_quoted(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    fputs(quote, out);
    for (const char *end; (end = strchr(word, '\'')); word = end + 1) {
        page_text(out, (span){word, end});
        fputs("'\\''", out);
    }
    page_text(out, span_of(word));
    fputs(quote, out);
}

void page_close(FILE *out)
{
    page_heading(out, "Command");
    fputs("<pre>pauca", out);
    for (int k = 1; k < word_count; k++) {
        fputc(' ', out);
        print_quoted(out, words[k]);
    }
    fprintf(out, "</pre>\n<footer>Made by pauca %s.</footer>\n</body>\n</html>\n", pauca_version());
}

void page_heading(FILE *out, const char *heading)
{
    fprintf(out, "<h2>%s</h2>\n", heading);
}

void page_paragraph(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("<p>", out);
    vfprintf(out, format, arguments);
    fputs("</p>\n", out);
    va_end(arguments);
}

void page_alert(FILE *out, const char *text)
{
    fprintf(out, "<p class=\"alert\">%s</p>\n", text);
}

void page_open_facts(FILE *out)
{
    fputs("<table class=\"facts\"><tbody>\n", out);
}

void page_fact(FILE *out, const char *name, const char *value, const char *meaning)
{
    fprintf(out, "<tr><th>%s</th><td class=\"value\">%s</td><td class=\"aside\">%s</td></tr>\n",
            name, value, meaning);
}

void page_figure(FILE *out, const char *name, double value, const char *meaning)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value + 0.0);
    page_fact(out, name, text, meaning);
}

void page_close_facts(FILE *out)
{
    fputs("</tbody></table>\n", out);
}
