/* The frame of a report: one HTML file, with no script and nothing to fetch. Arguments of type span
 * are users' text, and are escaped. Strings are ours, and are HTML. */
#ifndef PAUCA_CLI_PAGE_H
#define PAUCA_CLI_PAGE_H

#include "base/messages.h"
#include "base/text.h"

/* For the end of the page. They are borrowed. */
void page_remember_command(int argc, char **argv);

/* The title is "METHOD for SUBJECT". */
void page_open(FILE *out, const char *method, span subject);
void page_close(FILE *out);

/* Also safe within an attribute's quotes, and in SVG. */
void page_text(FILE *out, span text);

void page_heading(FILE *out, const char *heading);
PRINTF_LIKE(2) void page_paragraph(FILE *out, const char *format, ...);
void page_alert(FILE *out, const char *text);

/* A table of figures: open it, and add rows. A meaning may be "". */
void page_open_facts(FILE *out);
void page_fact(FILE *out, const char *name, const char *value, const char *meaning);
void page_figure(FILE *out, const char *name, double value, const char *meaning);
void page_close_facts(FILE *out);

#endif
