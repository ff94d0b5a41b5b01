#include "matrix/filter_bank.h"

#include "core/memory.h"
#include "core/numbers.h"

/* Nanoseconds for a point and a filter. */
static const double FFT_COST = 6;
static const double TAP_COST = 0.02;

bool pc_has_small_filters(const pc_convolution *A)
{
    return pc_volume(A->stencil.taps) <= MOST_TAPS;
}

double pc_convolution_cost(const pc_convolution *A)
{
    return (double)(pc_volume(A->stencil.shape) * A->stencil.filter_count) *
           min_real(0.5 + TAP_COST * (double)pc_volume(A->stencil.taps), FFT_COST);
}

static const pc_extent NONE = {{0}};

static const double *apply_mask(pc_bank *bank, const double *y, double *out)
{
    if (!bank->mask)
        return y;
    PC_RUN(bank->linear.backend, map,
           &(pc_map){MAP_MULTIPLY, bank->linear.rows, 1, out, .in = {y, bank->mask}});
    return out;
}

/* From the grid to the padded array, or back. */
static pc_frame padding(const pc_bank *bank, bool back)
{
    const pc_stencil *s = &bank->stencil;
    const int64_t *origin = s->origin.along;
    pc_extent period = s->wraps ? s->shape : NONE;
    return back ? (pc_frame){bank->frame, s->shape, s->origin, period}
                : (pc_frame){s->shape, bank->frame, {{-origin[0], -origin[1], -origin[2]}}, period};
}

static void forward_by_taps(pc_linear *A, int64_t count, const double *x, double *u)
{
    pc_bank *bank = (pc_bank *)A;
    pc_frame fold = padding(bank, true);
    for (int64_t t = 0; t < count; t++, x += A->cols, u += A->rows) {
        pc_copy(A->backend, bank->framed, NULL, pc_volume(bank->frame));
        PC_RUN(A->backend, scatter, &bank->stencil, x, bank->framed);
        PC_RUN(A->backend, reframe, &fold, 1, bank->framed, u);
        apply_mask(bank, u, u);
    }
}

static void correlate_by_taps(pc_bank *bank, const double *y, pc_correlation job)
{
    pc_frame pad = padding(bank, false);
    job.stencil = &bank->stencil;
    job.padded = bank->framed;
    y = apply_mask(bank, y, bank->masked);
    PC_RUN(bank->linear.backend, reframe, &pad, 1, y, bank->framed);
    PC_RUN(bank->linear.backend, correlate, &job);
}

static void adjoint_by_taps(pc_linear *A, int64_t count, const double *y, double *g)
{
    for (int64_t t = 0; t < count; t++)
        correlate_by_taps((pc_bank *)A, y + t * A->rows,
                          (pc_correlation){.planes = g + t * A->cols});
}

/* A zero boundary is a circular one on a larger frame. */
static void to_spectra(pc_bank *bank, int64_t count, const double *arrays, double *spectra)
{
    pc_backend *backend = bank->linear.backend;
    if (!bank->stencil.wraps) {
        PC_RUN(backend, reframe, &(pc_frame){bank->stencil.shape, bank->frame, NONE, NONE}, count,
               arrays, bank->framed);
        arrays = bank->framed;
    }
    PC_RUN(backend, transform,
           &(pc_transform){bank->frame, count, false, (double *)arrays, spectra});
}

static void from_spectra(pc_bank *bank, int64_t count, double *spectra, double *arrays)
{
    pc_backend *backend = bank->linear.backend;
    bool wraps = bank->stencil.wraps;
    PC_RUN(backend, transform,
           &(pc_transform){bank->frame, count, true, spectra, wraps ? arrays : bank->framed});
    if (!wraps)
        PC_RUN(backend, reframe, &(pc_frame){bank->frame, bank->stencil.shape, NONE, NONE}, count,
               bank->framed, arrays);
}

static void forward_by_fft(pc_linear *A, int64_t count, const double *x, double *u)
{
    pc_bank *bank = (pc_bank *)A;
    int64_t length = pc_frequencies(bank->frame);
    for (int64_t t = 0; t < count; t++, x += A->cols, u += A->rows) {
        pc_copy(A->backend, bank->spectrum, NULL, 2 * length);
        for (int64_t j = 0; j < bank->stencil.filter_count; j += bank->chunk) {
            int64_t filters = min_int(bank->chunk, bank->stencil.filter_count - j);
            to_spectra(bank, filters, x + j * A->rows, bank->products);
            PC_RUN(A->backend, multiply_spectra,
                   &(pc_spectra){SPECTRA_GATHER, length, filters, bank->spectra + 2 * j * length,
                                 bank->products, bank->spectrum});
        }
        from_spectra(bank, 1, bank->spectrum, u);
        apply_mask(bank, u, u);
    }
}

static void correlate_by_fft(pc_bank *bank, const double *y, pc_correlation job)
{
    pc_backend *backend = bank->linear.backend;
    int64_t points = bank->linear.rows;
    int64_t length = pc_frequencies(bank->frame);
    to_spectra(bank, 1, apply_mask(bank, y, bank->masked), bank->spectrum);
    for (int64_t j = 0; j < bank->stencil.filter_count; j += bank->chunk) {
        int64_t filters = min_int(bank->chunk, bank->stencil.filter_count - j);
        PC_RUN(backend, multiply_spectra,
               &(pc_spectra){SPECTRA_SPREAD, length, filters, bank->spectra + 2 * j * length,
                             bank->spectrum, bank->products});
        from_spectra(bank, filters, bank->products,
                     job.planes ? job.planes + j * points : bank->planes);
        for (int64_t k = 0; !job.planes && k < filters; k++)
            PC_RUN(backend, map,
                   &(pc_map){MAP_STRONGEST, points, 1, job.strength, job.filter,
                             .in = {bank->planes + k * points}, .s = {(double)(j + k)},
                             .positive = job.positive});
    }
}

static void adjoint_by_fft(pc_linear *A, int64_t count, const double *y, double *g)
{
    for (int64_t t = 0; t < count; t++)
        correlate_by_fft((pc_bank *)A, y + t * A->rows,
                         (pc_correlation){.planes = g + t * A->cols});
}

void pc_bank_strongest(pc_bank *bank, const double *y, bool positive, double *strength,
                       double *filter)
{
    pc_backend *backend = bank->linear.backend;
    pc_correlation job = {.strength = strength, .filter = filter, .positive = positive};
    if (!bank->spectra) {
        correlate_by_taps(bank, y, job);
        return;
    }
    if (!bank->planes)
        bank->planes = pc_vector(backend, bank->chunk * bank->linear.rows, NULL);
    pc_copy(backend, strength, NULL, bank->linear.rows);
    if (bank->planes)
        correlate_by_fft(bank, y, job);
}

int64_t pc_smooth_length(int64_t n)
{
    int64_t best = INT64_MAX;
    for (int64_t fives = 1; fives < 5 * n; fives *= 5) {
        for (int64_t odd = fives; odd < 3 * n; odd *= 3) {
            int64_t length = odd;
            while (length < n)
                length *= 2;
            best = min_int(best, length);
        }
    }
    return best;
}

static bool prepare_spectra(pc_bank *bank)
{
    pc_backend *backend = bank->linear.backend;
    const pc_stencil *s = &bank->stencil;
    for (int axis = 0; axis < AXES; axis++)
        bank->frame.along[axis] =
            s->wraps ? s->shape.along[axis] : pc_smooth_length(bank->frame.along[axis]);
    int64_t points = pc_volume(bank->frame);
    int64_t size = 2 * pc_frequencies(bank->frame);
    /* Enough at a time to fill a device, or else to fill the threads but not the cache. */
    bank->chunk =
        min_int(s->filter_count, max_int(4, (backend->is_device ? 1 << 24 : 1 << 17) / points));
    bank->spectra = pc_vector(backend, s->filter_count * size, NULL);
    bank->products = pc_vector(backend, bank->chunk * size, NULL);
    bank->spectrum = pc_vector(backend, size, NULL);
    bank->framed = pc_vector(backend, bank->chunk * points, NULL);
    pc_frame place = {s->taps, bank->frame, s->origin, bank->frame};
    place.from.along[AXES - 1] = s->width;
    for (int64_t j = 0; pc_backend_ok(backend) && j < s->filter_count; j += bank->chunk) {
        int64_t count = min_int(bank->chunk, s->filter_count - j);
        PC_RUN(backend, reframe, &place, count, s->filters + j * pc_filter_step(s), bank->framed);
        /* The transforms leave it to the filters to divide by their size. */
        PC_RUN(backend, map,
               &(pc_map){MAP_COMBINE, count * points, 1, bank->framed, .in = {bank->framed},
                         .s = {1 / (double)points}});
        PC_RUN(backend, transform,
               &(pc_transform){bank->frame, count, false, bank->framed, bank->spectra + j * size});
    }
    return pc_backend_ok(backend);
}

static bool upload(pc_bank *bank, const pc_convolution *A, double scale)
{
    pc_backend *backend = bank->linear.backend;
    pc_stencil *s = &bank->stencil;
    int64_t taps = s->width;
    int64_t points = bank->linear.rows;
    s->width = backend->is_device ? taps : round_up(taps, 8);
    int64_t size = s->filter_count * pc_filter_step(s);
    double *values = NULL;
    if (!NEW_ZEROS(backend->ctx, values, max_int(size, A->mask ? points : 0)))
        return false;
    for (int64_t row = 0; row < size / s->width; row++)
        for (int64_t k = 0; k < taps; k++)
            values[row * s->width + k] = scale * A->stencil.filters[row * taps + k];
    s->filters = pc_vector(backend, size, values);
    if (A->mask) {
        for (int64_t i = 0; i < points; i++)
            values[i] = A->mask[i] != 0;
        bank->mask = pc_vector(backend, points, values);
        bank->masked = pc_vector(backend, points, NULL);
    }
    free(values);
    return pc_backend_ok(backend);
}

bool pc_bank_init(pc_bank *bank, pc_backend *backend, const pc_convolution *A, double scale,
                  bool by_taps)
{
    const pc_stencil *s = &A->stencil;
    int64_t points = pc_volume(s->shape);
    *bank = (pc_bank){.linear = {backend, points, points * s->filter_count,
                                 by_taps ? forward_by_taps : forward_by_fft,
                                 by_taps ? adjoint_by_taps : adjoint_by_fft, s->shape,
                                 s->wraps && !A->mask, NULL},
                      .stencil = *s,
                      .frame = pc_padded(s)};
    if (!upload(bank, A, scale))
        return false;
    if (!by_taps)
        return prepare_spectra(bank);
    bank->framed = pc_vector(backend, pc_volume(bank->frame) + STENCIL_SLACK, NULL);
    return bank->framed != NULL;
}
