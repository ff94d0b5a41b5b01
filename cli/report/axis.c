#include "report/axis.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

/* Beyond these a range would overflow, or its ticks would need too many digits. */
static const double LARGEST = 1e306, NARROWEST = 1e-300, NARROWEST_SHARE = 1e-5;

bool axis_can_show(const axis *line, double value)
{
    return fabs(value) <= LARGEST && (line->scale != SCALE_LOG || value >= NARROWEST);
}

static double measure(const axis *line, double value)
{
    return line->scale == SCALE_LOG ? log10(value) : value;
}

void axis_include(axis *line, double value)
{
    if (!axis_can_show(line, value))
        return;
    value = measure(line, value);
    line->least = line->has_values ? fmin(line->least, value) : value;
    line->most = line->has_values ? fmax(line->most, value) : value;
    line->has_values = true;
}

void axis_settle(axis *line, double margin)
{
    double width = line->most - line->least, size = fmax(fabs(line->least), fabs(line->most));
    double extra = margin * width;
    if (width <= NARROWEST || width <= NARROWEST_SHARE * size)
        extra = line->scale == SCALE_LINEAR && size > NARROWEST ? size / 10 : 1;
    line->least -= extra;
    line->most += extra;
}

double axis_place(const axis *line, double value)
{
    double share = (measure(line, value) - line->least) / (line->most - line->least);
    return line->start + share * (line->end - line->start);
}

/* The least of 1, 2 and 5 times a power of ten that gives at most 8 ticks. */
static double round_step(double width)
{
    double rough = width / 7.5, power = pow(10, floor(log10(rough))), ratio = rough / power;
    return power * (ratio <= 1 ? 1 : (ratio <= 2 ? 2 : (ratio <= 5 ? 5 : 10)));
}

static int add_tick(tick *ticks, int count, double value)
{
    if (count == MOST_TICKS)
        return count;
    ticks[count].value = value;
    snprintf(ticks[count].label, sizeof ticks[count].label, "%.7g", value + 0.0);
    return count + 1;
}

static int even_ticks(double least, double most, double step, bool as_powers, tick *ticks)
{
    int count = 0;
    for (int64_t k = (int64_t)ceil(least / step); (double)k * step <= most; k++)
        count = add_tick(ticks, count, as_powers ? pow(10, (double)k * step) : (double)k * step);
    return count;
}

int axis_ticks(const axis *line, tick ticks[MOST_TICKS])
{
    double width = line->most - line->least;
    if (line->scale == SCALE_LINEAR)
        return even_ticks(line->least, line->most, round_step(width), false, ticks);
    if (line->scale == SCALE_WHOLE || width > 2.5)
        return even_ticks(line->least, line->most, fmax(round_step(width), 1),
                          line->scale == SCALE_LOG, ticks);
    double least = pow(10, line->least), most = pow(10, line->most);
    if (width < 0.9)
        return even_ticks(least, most, round_step(most - least), false, ticks);
    static const double steps[] = {1, 2, 5};
    int count = 0;
    for (int power = (int)floor(line->least); power <= line->most; power++) {
        for (int k = 0; k < 3; k++) {
            double value = steps[k] * pow(10, power);
            if (value >= least && value <= most)
                count = add_tick(ticks, count, value);
        }
    }
    return count;
}
