/* A line chart, as SVG within a page. */
#ifndef PAUCA_CLI_CHART_H
#define PAUCA_CLI_CHART_H

#include "base/text.h"
#include "report/axis.h"

/* The first so many curves of a chart get a colour and a label. The rest are grey. */
enum { MOST_COLOURS = 10 };

typedef struct {
    span name;
    const double *y;      /* one for each x; a gap where it is not finite */
    const double *spread; /* NULL, or the half-width of a band around it */
    bool dashed;
} curve;

typedef struct {
    const char *x_title, *y_title;
    axis_scale x_scale;
    bool x_falls; /* from left to right */
    bool dots;
    int64_t count;
    const double *x; /* in order */
    const curve *curves;
    int curve_count;
    const char *mark_label; /* NULL, or that of a vertical line at mark */
    double mark;
} chart;

void chart_print(FILE *out, const chart *picture);

#endif
