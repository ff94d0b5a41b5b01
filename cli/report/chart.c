#include "report/chart.h"

#include <math.h>

#include "report/page.h"

enum { WIDTH = 780, HEIGHT = 350, LEFT = 84, RIGHT = 640, TOP = 24, BOTTOM = 300 };
enum { LINE_HEIGHT = 15, LABEL_COLUMNS = 15, MOST_DOTS = 120 };

static const char *const COLOURS[MOST_COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#b8508a",
                                                  "#b07d00", "#3f9bd0", "#6f4bb2", "#7a4a2b",
                                                  "#5c7d00", "#30363d"};

typedef struct {
    FILE *out;
    const chart *picture;
    axis x, y;
} canvas;

static void fit_axes(canvas *c)
{
    const chart *picture = c->picture;
    c->x =
        (axis){picture->x_scale, picture->x_falls ? RIGHT : LEFT, picture->x_falls ? LEFT : RIGHT};
    c->y = (axis){SCALE_LINEAR, BOTTOM, TOP};
    for (int64_t t = 0; t < picture->count; t++) {
        axis_include(&c->x, picture->x[t]);
        for (const curve *line = picture->curves; line < picture->curves + picture->curve_count;
             line++) {
            double spread = line->spread && isfinite(line->spread[t]) ? line->spread[t] : 0;
            axis_include(&c->y, line->y[t] - spread);
            axis_include(&c->y, line->y[t] + spread);
        }
    }
    if (picture->mark_label)
        axis_include(&c->x, picture->mark);
    axis_settle(&c->x, 0.015);
    axis_settle(&c->y, 0.04);
}

static void draw_axes(const canvas *c)
{
    tick ticks[MOST_TICKS];
    for (int k = 0, count = axis_ticks(&c->y, ticks); k < count; k++) {
        double y = axis_place(&c->y, ticks[k].value);
        fprintf(c->out,
                "<path d=\"M%d %.1fH%d\" stroke=\"%s\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                LEFT, y, RIGHT, ticks[k].value == 0 ? "#8b949e" : "#e6e9ec", LEFT - 6, y + 4,
                ticks[k].label);
    }
    for (int k = 0, count = axis_ticks(&c->x, ticks); k < count; k++) {
        double x = axis_place(&c->x, ticks[k].value);
        fprintf(c->out,
                "<path d=\"M%.1f %dv5\" stroke=\"#59626d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                x, BOTTOM, x, BOTTOM + 20, ticks[k].label);
    }
    fprintf(c->out,
            "<path d=\"M%d %dH%d\" stroke=\"#59626d\"/>\n"
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n"
            "<text y=\"%d\">%s</text>\n",
            LEFT, BOTTOM, RIGHT, (LEFT + RIGHT) / 2, HEIGHT - 8, c->picture->x_title, -6,
            c->picture->y_title);
}

static bool can_show(const canvas *c, int64_t t, double y)
{
    return axis_can_show(&c->x, c->picture->x[t]) && axis_can_show(&c->y, y);
}

static void draw_band(const canvas *c, const curve *line, const char *colour)
{
    int64_t count = c->picture->count;
    fprintf(c->out, "<polygon fill=\"%s\" opacity=\".16\" points=\"", colour);
    for (int64_t k = 0; k < 2 * count; k++) {
        int64_t t = k < count ? k : 2 * count - 1 - k;
        double y = line->y[t] + (k < count ? line->spread[t] : -line->spread[t]);
        if (can_show(c, t, y))
            fprintf(c->out, "%.1f,%.1f ", axis_place(&c->x, c->picture->x[t]),
                    axis_place(&c->y, y));
    }
    fputs("\"/>\n", c->out);
}

/* Returns the height at which it ends, or NaN if it has no point. */
static double draw_line(const canvas *c, const curve *line, const char *colour, double width)
{
    const chart *picture = c->picture;
    double last_x = NAN, last_y = NAN;
    bool joined = false;
    fprintf(c->out, "<path class=\"curve\" fill=\"none\" stroke=\"%s\" stroke-width=\"%g\"%s d=\"",
            colour, width, line->dashed ? " stroke-dasharray=\"5 4\"" : "");
    for (int64_t t = 0; t < picture->count; t++) {
        if (!can_show(c, t, line->y[t])) {
            joined = false;
            continue;
        }
        double x = axis_place(&c->x, picture->x[t]), y = axis_place(&c->y, line->y[t]);
        if (joined && t + 1 < picture->count && hypot(x - last_x, y - last_y) < 1)
            continue; /* a path may have thousands of knots */
        fprintf(c->out, "%c%.1f %.1f", joined ? 'L' : 'M', x, y);
        last_x = x;
        last_y = y;
        joined = true;
    }
    fputs("\"><title>", c->out);
    page_text(c->out, line->name);
    fputs("</title></path>\n", c->out);
    return last_y;
}

static void draw_dots(const canvas *c, const curve *line, const char *colour)
{
    const double *x = c->picture->x;
    for (int64_t t = 0; t < c->picture->count; t++)
        if (can_show(c, t, line->y[t]))
            fprintf(c->out,
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.4\" fill=\"%s\">"
                    "<title>%.6g at %.6g</title></circle>\n",
                    axis_place(&c->x, x[t]), axis_place(&c->y, line->y[t]), colour, line->y[t],
                    x[t]);
}

static void print_shortened(FILE *out, span name)
{
    span shown = {name.begin, name.begin};
    while (shown.end < name.end && text_width(shown) < LABEL_COLUMNS)
        for (shown.end++; shown.end < name.end && (*shown.end & 0xC0) == 0x80;)
            shown.end++; /* to the end of the character */
    page_text(out, shown);
    if (shown.end < name.end)
        fputs("&#8230;", out);
}

/* Beside the ends of the curves, moved apart where they would overlap. */
static void draw_labels(const canvas *c, const double *ends, int count)
{
    int order[MOST_COLOURS], shown = 0;
    for (int k = 0; k < count; k++) {
        if (isnan(ends[k]))
            continue;
        int place = shown++;
        for (; place > 0 && ends[order[place - 1]] > ends[k]; place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
    double y = TOP - LINE_HEIGHT;
    for (int place = 0; place < shown; place++) {
        int k = order[place];
        y = fmin(fmax(ends[k], y + LINE_HEIGHT), BOTTOM - (shown - 1 - place) * LINE_HEIGHT);
        fprintf(c->out,
                "<path d=\"M%d %.1fL%d %.1f\" stroke=\"%s\" opacity=\".4\"/>"
                "<text x=\"%d\" y=\"%.1f\" fill=\"%s\">",
                RIGHT - 4, ends[k], RIGHT + 9, y, COLOURS[k], RIGHT + 12, y + 4, COLOURS[k]);
        print_shortened(c->out, c->picture->curves[k].name);
        fputs("</text>\n", c->out);
    }
}

static void draw_mark(const canvas *c)
{
    if (!c->picture->mark_label || !axis_can_show(&c->x, c->picture->mark))
        return;
    double x = axis_place(&c->x, c->picture->mark);
    fprintf(c->out,
            "<path class=\"mark\" d=\"M%.1f %dV%d\" stroke=\"#1c2128\" stroke-dasharray=\"3 3\"/>"
            "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
            x, TOP - 4, BOTTOM, x, TOP - 9, c->picture->mark_label);
}

void chart_print(FILE *out, const chart *picture)
{
    canvas c = {out, picture};
    fit_axes(&c);
    fprintf(out, "<svg viewBox=\"0 -24 %d %d\" role=\"img\" aria-label=\"%s against %s\">\n", WIDTH,
            HEIGHT + 24, picture->y_title, picture->x_title);
    draw_axes(&c);
    double ends[MOST_COLOURS];
    for (int k = picture->curve_count - 1; k >= MOST_COLOURS; k--)
        draw_line(&c, &picture->curves[k], "#bcc3cb", 0.8);
    int coloured = picture->curve_count < MOST_COLOURS ? picture->curve_count : MOST_COLOURS;
    for (int k = coloured - 1; k >= 0; k--) {
        const curve *line = &picture->curves[k];
        if (line->spread)
            draw_band(&c, line, COLOURS[k]);
        ends[k] = draw_line(&c, line, COLOURS[k], 1.8);
        if (picture->dots && picture->count <= MOST_DOTS)
            draw_dots(&c, line, COLOURS[k]);
    }
    draw_labels(&c, ends, coloured);
    draw_mark(&c);
    fputs("</svg>\n", out);
}
