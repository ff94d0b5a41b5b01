/* Fits the Lasso to a small matrix.
 *
 *     cc lasso.c $(pkg-config --cflags --libs pauca) && ./a.out */
#include <pauca.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4, COLS = 3 };

int main(void)
{
    /* y = 10 + 3 x0 + 0.25 x1 - 2 x2. The columns are orthogonal with unit variance, so the Lasso
     * moves each coefficient towards 0 by alpha. */
    const double values[ROWS][COLS] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    const double y[ROWS] = {11.25, 14.75, 9.25, 4.75};
    const double alpha = 0.5;

    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        return EXIT_FAILURE;

    pauca_matrix X = pauca_dense(ROWS, COLS, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, values);
    double coef[COLS];
    pauca_report report;
    pauca_report_init(&report);

    pauca_status status = pauca_lasso(ctx, &X, y, alpha, NULL, coef, &report);
    if (status == PAUCA_OK) {
        printf("intercept %g\n", report.intercept);
        for (int j = 0; j < COLS; j++)
            if (coef[j] != 0)
                printf("x%d %g\n", j, coef[j]);
        printf("objective %g, %s\n", report.objective,
               report.converged ? "converged" : "not converged");
    } else {
        fprintf(stderr, "%s\n", pauca_context_error(ctx));
    }
    pauca_context_destroy(ctx);
    return status == PAUCA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
