/* Fits the Lasso to a matrix whose columns are spread over MPI's ranks, however many there are.
 *
 *     mpicc sharded.c $(pkg-config --cflags --libs pauca) && mpirun -n 3 ./a.out */
#include <pauca_mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 256, COLS = ROWS - 1 };

/* Walsh functions, which are orthogonal with mean 0 and variance 1. So the Lasso moves each
 * coefficient towards 0 by alpha. */
static double entry(int row, int column)
{
    return __builtin_parity((unsigned)(row & (column + 1))) ? -1 : 1;
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm world = MPI_COMM_WORLD;
    pauca_ranks ranks = pauca_mpi_ranks(&world);
    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        MPI_Abort(world, EXIT_FAILURE);

    /* Each rank makes its own columns, and the whole of y. */
    static double part[COLS][ROWS];
    double y[ROWS];
    int first = COLS * ranks.rank / ranks.count;
    int end = COLS * (ranks.rank + 1) / ranks.count;
    for (int i = 0; i < ROWS; i++) {
        for (int j = first; j < end; j++)
            part[j - first][i] = entry(i, j);
        y[i] = 10 + 3 * entry(i, 7) + 0.25 * entry(i, 100) - 2 * entry(i, 250);
    }

    pauca_matrix own = pauca_dense(ROWS, end - first, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64, part);
    pauca_matrix X = pauca_sharded(own, &ranks, PAUCA_BY_COLUMNS);
    double coef[COLS];
    pauca_report report;
    pauca_report_init(&report);
    pauca_status status = pauca_lasso(ctx, &X, y, 0.5, NULL, coef, &report);

    /* Every rank has the whole model, or the same error. */
    if (ranks.rank == 0 && status == PAUCA_OK) {
        printf("intercept %g\n", report.intercept);
        for (int j = 0; j < COLS; j++)
            if (coef[j] != 0)
                printf("x%d %g\n", j, coef[j]);
    } else if (ranks.rank == 0) {
        fprintf(stderr, "%s\n", pauca_context_error(ctx));
    }
    pauca_context_destroy(ctx);
    MPI_Finalize();
    return status == PAUCA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
