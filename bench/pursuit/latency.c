/* Times the reusable coder on one signal at a time, as a real-time loop would call it.
 *
 *     latency ROWS ATOMS SIGNALS omp NONZEROS
 *     latency ROWS ATOMS SIGNALS lasso PENALTY
 *
 * Standard input holds doubles: the atoms one after another, then the signals. It prints the mean
 * count of non-zeros, and the median and the 99.9th percentile of the times in microseconds. */
#include <pauca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "latency: %s\n", message);
    exit(EXIT_FAILURE);
}

static int64_t parse_count(const char *text)
{
    int64_t count = strtoll(text, NULL, 10);
    if (count < 1 || count > INT32_MAX)
        fail("a count is out of range");
    return count;
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

static double *read_doubles(int64_t count)
{
    double *values = allocate(count, sizeof *values);
    if (fread(values, sizeof *values, (size_t)count, stdin) != (size_t)count)
        fail("the input is too short");
    return values;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec * 1e-3;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static pauca_coder *read_coder(int64_t rows, int64_t atoms, const char *method, const char *limit)
{
    pauca_pursuit_options options;
    pauca_pursuit_options_init(&options);
    if (strcmp(method, "omp") == 0) {
        options.nonzeros = parse_count(limit);
    } else if (strcmp(method, "lasso") == 0) {
        options.method = PAUCA_LASSO_LARS;
        options.penalty = strtod(limit, NULL);
    } else {
        fail("the method must be omp or lasso");
    }

    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        fail("out of memory");
    double *values = read_doubles(rows * atoms);
    pauca_matrix A = pauca_dense(rows, atoms, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64, values);
    pauca_coder *coder = NULL;
    if (pauca_coder_create(ctx, &A, &options, &coder) != PAUCA_OK)
        fail(pauca_context_error(ctx));
    free(values);
    pauca_context_destroy(ctx);
    return coder;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        fail("usage: latency ROWS ATOMS SIGNALS (omp NONZEROS | lasso PENALTY) < DOUBLES");
    int64_t rows = parse_count(argv[1]), count = parse_count(argv[3]);
    pauca_coder *coder = read_coder(rows, parse_count(argv[2]), argv[4], argv[5]);
    double *signals = read_doubles(rows * count);
    double *times = allocate(count, sizeof *times);
    int64_t *indices = allocate(pauca_coder_capacity(coder), sizeof *indices);
    double *values = allocate(pauca_coder_capacity(coder), sizeof *values);

    /* Each signal is timed once, from the first, so that the tail is the one a caller would see. */
    int64_t nonzeros = 0;
    pauca_code_report report;
    pauca_code_report_init(&report);
    for (int64_t t = 0; t < count; t++) {
        double start = microseconds();
        if (pauca_coder_encode(coder, signals + t * rows, indices, values, &report) != PAUCA_OK)
            fail("a signal could not be coded");
        times[t] = microseconds() - start;
        nonzeros += report.count;
    }
    qsort(times, (size_t)count, sizeof *times, compare);
    double median = times[count / 2], tail = times[count * 999 / 1000];
    printf("%.1f %.1f %.1f\n", (double)nonzeros / count, median, tail);

    free(values);
    free(indices);
    free(times);
    free(signals);
    pauca_coder_destroy(coder);
    return EXIT_SUCCESS;
}
