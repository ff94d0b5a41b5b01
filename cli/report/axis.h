/* From values to places on a chart, and round values to label. */
#ifndef PAUCA_CLI_AXIS_H
#define PAUCA_CLI_AXIS_H

#include <stdbool.h>

typedef enum { SCALE_LINEAR, SCALE_WHOLE, SCALE_LOG } axis_scale;

/* Set the first three fields, include the values, and then settle it. */
typedef struct {
    axis_scale scale;
    double start, end; /* the places of the least and the greatest value */
    bool has_values;
    double least, most; /* logarithms, on such a scale */
} axis;

/* Finite, and on a logarithmic scale above 0. Others are passed over. */
bool axis_can_show(const axis *line, double value);

void axis_include(axis *line, double value);

/* Widens the range by a share of itself at each end, and so that it is not empty. */
void axis_settle(axis *line, double margin);

double axis_place(const axis *line, double value);

enum { MOST_TICKS = 12 };

typedef struct {
    double value;
    char label[32];
} tick;

/* Returns how many it set. */
int axis_ticks(const axis *line, tick ticks[MOST_TICKS]);

#endif
