#include "support.h"

#include <math.h>
#include <stdlib.h>

static uint64_t random_state = 1;

void seed_random(uint64_t seed)
{
    random_state = seed * 2654435761U + 1;
    for (int k = 0; k < 4; k++)
        random_uniform();
}

double random_uniform(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(random_state >> 11) * 0x1p-53;
}

double random_normal(void)
{
    double radius = sqrt(-2 * log(1 - random_uniform()));
    return radius * cos(2 * M_PI * random_uniform());
}

int64_t random_below(int64_t bound)
{
    return (int64_t)(random_uniform() * (double)bound);
}

void *zeros(int64_t count, size_t size)
{
    void *array = calloc(count > 0 ? (size_t)count : 1, size);
    if (!array)
        abort();
    return array;
}

void put_element(pauca_type type, void *array, int64_t index, double value)
{
    if (type == PAUCA_FLOAT64)
        ((double *)array)[index] = value;
    else if (type == PAUCA_FLOAT32)
        ((float *)array)[index] = (float)value;
    else if (type == PAUCA_UINT8)
        ((uint8_t *)array)[index] = (uint8_t)value;
    else
        ((int8_t *)array)[index] = (int8_t)value;
}

dataset make_dataset(int64_t n, int64_t p, double rho, double density)
{
    dataset data = {n, p, zeros(n * p, sizeof(double)), zeros(n, sizeof(double))};
    for (int64_t i = 0; i < n; i++) {
        double z = random_normal();
        data.y[i] = 100 + 10 * random_normal();
        for (int64_t j = 0; j < p; j++) {
            z = rho * z + sqrt(1 - rho * rho) * random_normal();
            double x = random_uniform() < density ? fmin(fmax(round(64 + 16 * z), 0), 127) : 0;
            data.X[j * n + i] = x;
            if (j % (p / 8 + 1) == 0)
                data.y[i] += (j % 3 ? 1 : -1) * x;
        }
    }
    return data;
}

void free_dataset(dataset *data)
{
    free(data->X);
    free(data->y);
}

static void put_index(pauca_index_type type, void *array, int64_t index, int64_t value)
{
    if (type == PAUCA_INDEX32)
        ((int32_t *)array)[index] = (int32_t)value;
    else
        ((int64_t *)array)[index] = value;
}

pauca_matrix store_matrix(const dataset *data, pauca_layout layout, pauca_type type,
                          pauca_index_type index_type, bool messy)
{
    bool by_column = layout == PAUCA_COLUMN_MAJOR || layout == PAUCA_CSC;
    bool dense = layout == PAUCA_COLUMN_MAJOR || layout == PAUCA_ROW_MAJOR;
    int64_t lines = by_column ? data->p : data->n;
    int64_t length = by_column ? data->n : data->p;
    void *values = zeros(2 * lines * (length + 3), sizeof(double));
    void *starts = dense ? NULL : zeros(lines + 1, sizeof(int64_t));
    void *indices = dense ? NULL : zeros(2 * lines * length, sizeof(int64_t));
    int64_t stored = 0;
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t step = 0; step < length; step++) {
            int64_t k = messy ? length - 1 - step : step;
            double x = by_column ? data->X[line * data->n + k] : data->X[k * data->n + line];
            if (dense)
                put_element(type, values, line * (length + 3) + k, x);
            while (!dense && x != 0) {
                double part = messy && x > 70 ? 70 : x;
                put_index(index_type, indices, stored, k);
                put_element(type, values, stored++, part);
                x -= part;
            }
        }
        if (!dense)
            put_index(index_type, starts, line + 1, stored);
    }
    pauca_matrix X =
        pauca_sparse(data->n, data->p, layout, type, values, stored, index_type, starts, indices);
    X.stride = dense ? length + 3 : 0;
    return X;
}

void free_matrix(pauca_matrix *X)
{
    free((void *)X->values);
    free((void *)X->starts);
    free((void *)X->indices);
}

typedef long double wide;

static bool multiply(const dataset *data, bool adjoint, int64_t count, const double *in,
                     double *out)
{
    int64_t from = adjoint ? data->n : data->p;
    int64_t to = adjoint ? data->p : data->n;
    for (int64_t k = 0; k < count * to; k++) {
        const double *v = in + k / to * from;
        wide sum = 0;
        for (int64_t i = 0; i < from; i++)
            if (v[i] != 0)
                sum += (wide)v[i] * data->X[adjoint ? k % to * data->n + i : i * data->n + k % to];
        out[k] = (double)sum;
    }
    return true;
}

static bool forward(void *user, int64_t count, const double *in, double *out)
{
    return multiply(user, false, count, in, out);
}

static bool adjoint(void *user, int64_t count, const double *in, double *out)
{
    return multiply(user, true, count, in, out);
}

pauca_operator operator_of(dataset *data)
{
    return (pauca_operator){sizeof(pauca_operator), forward, adjoint, data, NULL, NULL};
}

static wide weighted_dot(int64_t n, const wide *v, const double *x, wide x_centre, const wide *y)
{
    wide sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += v[i] * (x[i] - x_centre) * (y ? y[i] : x[i] - x_centre);
    return sum;
}

verdict judge(const dataset *data, const pauca_lasso_options *options, double alpha,
              const double *coef, double intercept)
{
    int64_t n = data->n;
    wide *v = zeros(3 * n, sizeof *v);
    wide *r = v + n;
    wide *ones = r + n;
    wide total = 0;
    for (int64_t i = 0; i < n; i++)
        total += v[i] = options->sample_weight ? options->sample_weight[i] : 1;
    wide objective = 0;
    wide mean_residual = 0;
    for (int64_t i = 0; i < n; i++) {
        v[i] /= total;
        ones[i] = 1;
        r[i] = (wide)data->y[i] - intercept;
        for (int64_t j = 0; j < data->p; j++)
            if (coef[j] != 0)
                r[i] -= (wide)coef[j] * data->X[j * n + i];
        objective += v[i] * r[i] * r[i] / 2;
        mean_residual += v[i] * r[i];
    }
    wide y_norm = sqrtl(weighted_dot(n, v, data->y, 0, NULL));
    wide violation = fabsl(options->fit_intercept ? mean_residual / y_norm : intercept);
    wide largest = 0;
    for (int64_t j = 0; j < data->p; j++) {
        const double *x = data->X + j * n;
        double factor = options->penalty_factor ? options->penalty_factor[j] : 1;
        if (isinf(factor) || (options->positive && coef[j] < 0)) {
            violation = coef[j] != 0 ? INFINITY : violation;
            continue;
        }
        wide mean = weighted_dot(n, v, x, 0, ones);
        wide deviation = sqrtl(weighted_dot(n, v, x, mean, NULL));
        wide s = options->standardize && deviation > 1e-12L ? deviation : 1;
        wide l1 = alpha * options->l1_ratio * factor * s;
        wide l2 = alpha * (1 - options->l1_ratio) * factor * s * s;
        objective += l1 * fabs(coef[j]) + l2 * coef[j] * coef[j] / 2;
        wide g = weighted_dot(n, v, x, options->fit_intercept ? mean : 0, r) - l2 * coef[j];
        wide pull = options->positive ? g : fabsl(g);
        wide breach = coef[j] != 0 ? fabsl(g - copysignl(l1, coef[j])) : pull - l1;
        violation = fmaxl(violation, breach / (y_norm * hypotl(mean, deviation) + 1e-300L));
        if (factor > 0)
            largest = fmaxl(largest, pull / (factor * s));
    }
    free(v);
    return (verdict){(double)objective, (double)violation, (double)largest};
}
