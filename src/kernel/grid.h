/* Arrays on a row-major grid of three axes. Fewer dimensions have leading axes of length 1. */
#ifndef PAUCA_KERNEL_GRID_H
#define PAUCA_KERNEL_GRID_H

#include "kernel/map.h"

enum { AXES = 3 };

typedef struct {
    int64_t along[AXES];
} pc_extent;

SHARED int64_t pc_volume(pc_extent extent)
{
    return extent.along[0] * extent.along[1] * extent.along[2];
}

/* The complex numbers in the spectrum of a real array. */
SHARED int64_t pc_frequencies(pc_extent extent)
{
    return extent.along[0] * extent.along[1] * (extent.along[2] / 2 + 1);
}

/* Filters to apply tap by tap. Their rows are padded with zeros to `width`. */
typedef struct {
    pc_extent shape, taps, origin;
    bool wraps;
    int64_t filter_count, width;
    const double *filters;
} pc_stencil;

SHARED int64_t pc_filter_step(const pc_stencil *stencil)
{
    return stencil->taps.along[0] * stencil->taps.along[1] * stencil->width;
}

/* The index on the grid of one that is at most a period outside it, or -1 past a zero boundary. */
SHARED int64_t pc_wrapped(const pc_stencil *stencil, int axis, int64_t i)
{
    int64_t points = stencil->shape.along[axis];
    if (i >= 0 && i < points)
        return i;
    return stencil->wraps ? (i < 0 ? i + points : i - points) : -1;
}

/* All that the filters reach from the grid. An array of this shape needs STENCIL_SLACK more. */
SHARED pc_extent pc_padded(const pc_stencil *stencil)
{
    pc_extent padded = stencil->shape;
    for (int axis = 0; axis < AXES; axis++)
        padded.along[axis] += stencil->taps.along[axis] - 1;
    return padded;
}

enum { STENCIL_SLACK = 64 };

/* The most points that the processor works on at once, and the most taps that it applies singly. */
enum { LINE = 1024, MOST_TAPS = 300 };

/* Where a point of `shape` lies in a larger array that has the same corner. */
SHARED int64_t pc_offset_in(pc_extent larger, pc_extent shape, int64_t point)
{
    int64_t row = point / shape.along[2];
    int64_t plane = row / shape.along[1];
    return (plane * larger.along[1] + row - plane * shape.along[1]) * larger.along[2] + point -
           row * shape.along[2];
}

/* Each filter's correlation with a padded array goes to `planes`. If that is NULL, each point gets
 * only the strongest pull and its filter. */
typedef struct {
    const pc_stencil *stencil;
    const double *padded;
    double *planes, *strength, *filter;
    bool positive;
} pc_correlation;

/* out[o] is the sum of in[i] over the i that equal o + shift, modulo `period` if it is not 0.
 * That pads, crops, wraps and folds. */
typedef struct {
    pc_extent from, to, shift, period;
} pc_frame;

/* The indices that go to `o` along an axis start here, a period apart. Some may be negative. */
SHARED int64_t pc_first_source(const pc_frame *frame, int axis, int64_t o, int64_t *period)
{
    int64_t i = o + frame->shift.along[axis];
    *period = frame->period.along[axis] ? frame->period.along[axis] : INT64_MAX / 4;
    return i >= 0 && frame->period.along[axis] ? i - *period : i;
}

/* Fills `length` elements of one row of the output, from `first` on. */
SHARED void pc_reframe_run(const pc_frame *frame, const double *in, int64_t row, int64_t first,
                           int64_t length, double *out)
{
    const int64_t *from = frame->from.along;
    int64_t dz = 0;
    int64_t dy = 0;
    int64_t dx = 0;
    int64_t z0 = pc_first_source(frame, 0, row / frame->to.along[1], &dz);
    int64_t y0 = pc_first_source(frame, 1, row % frame->to.along[1], &dy);
    int64_t x0 = pc_first_source(frame, 2, first + length - 1, &dx) - (length - 1);
    for (int64_t k = 0; k < length; k++)
        out[k] = 0;
    for (int64_t z = z0; z < from[0]; z += dz) {
        for (int64_t y = y0; z >= 0 && y < from[1]; y += dy) {
            for (int64_t x = x0; y >= 0 && x < from[2]; x += dx) {
                int64_t offset = (z * from[1] + y) * from[2] + x;
                int64_t end = from[2] - x < length ? from[2] - x : length;
                for (int64_t k = x < 0 ? -x : 0; k < end; k++)
                    out[k] += in[offset + k];
            }
        }
    }
}

/* Products of spectra, each of `length` complex numbers, where a_t is number t of `count`. */
typedef enum {
    SPECTRA_SPREAD, /* out_t = conj(a_t) b */
    SPECTRA_FILTER, /* out_t = a_t b, where b is real */
    SPECTRA_GATHER, /* out += sum over t of a_t b_t */
    SPECTRA_POWER   /* out += sum over t of |a_t|^2 */
} pc_spectra_kind;

typedef struct {
    pc_spectra_kind kind;
    int64_t length, count;
    const double *a, *b;
    double *out;
} pc_spectra;

/* For the frequencies from `first` to before `end`. */
SHARED void pc_multiply_spectra(pc_spectra job, int64_t first, int64_t end)
{
    for (int64_t t = 0; t < job.count; t++) {
        int64_t offset = 2 * t * job.length;
        const double *a = job.a + offset;
        for (int64_t f = 2 * first; job.kind == SPECTRA_SPREAD && f < 2 * end; f += 2) {
            double real = a[f] * job.b[f] + a[f + 1] * job.b[f + 1];
            job.out[offset + f + 1] = a[f] * job.b[f + 1] - a[f + 1] * job.b[f];
            job.out[offset + f] = real;
        }
        for (int64_t f = 2 * first; job.kind == SPECTRA_FILTER && f < 2 * end; f += 2) {
            job.out[offset + f] = a[f] * job.b[f];
            job.out[offset + f + 1] = a[f + 1] * job.b[f];
        }
        for (int64_t f = 2 * first; job.kind == SPECTRA_GATHER && f < 2 * end; f += 2) {
            const double *b = job.b + offset;
            double real = a[f] * b[f] - a[f + 1] * b[f + 1];
            job.out[f + 1] += a[f] * b[f + 1] + a[f + 1] * b[f];
            job.out[f] += real;
        }
        for (int64_t f = 2 * first; job.kind == SPECTRA_POWER && f < 2 * end; f += 2)
            job.out[f] += a[f] * a[f] + a[f + 1] * a[f + 1];
    }
}

#endif
