/* Picks the command. No signal is caught: nothing needs undoing, so Ctrl-C acts at once. */
#include <errno.h>
#include <pauca.h>

#include "base/text.h"
#include "commands.h"

static const struct {
    const char *name, *summary;
    exit_status (*run)(int argc, char **argv);
} COMMANDS[] = {
    {"lasso", "find the few columns of a table that predict another", lasso_command},
    {"lars", "follow the Lasso's whole path, or least-angle regression", lars_command},
    {"omp", "choose columns greedily, by orthogonal matching pursuit", omp_command},
    {"bpdn", "find the least l1 norm within a bound on the residual", bpdn_command},
    {"encode", "write many signals with a few atoms of a dictionary each", encode_command},
    {"deconvolve", "write signals or images as filters convolved with sparse codes",
     deconvolve_command},
    {"classify", "label samples by the few training samples that represent them", classify_command},
    {"pca", "find principal components with a given number of columns", pca_command},
    {"fda", "find the few columns that best tell classes apart", fda_command},
    {"cca", "find the few columns of two tables that correlate best", cca_command},
    {"eig", "find a sparse eigenvector of a matrix, or of a pair", eig_command},
};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_help(FILE *out)
{
    fputs("Usage: pauca COMMAND [ARGUMENTS]\n"
          "       pauca --help | --version\n"
          "\n"
          "Sparse solutions, exactly.\n"
          "\n"
          "Commands (pauca COMMAND --help tells more):\n",
          out);
    for (int k = 0; k < COMMAND_COUNT; k++)
        fprintf(out, "  %-11s %s\n", COMMANDS[k].name, COMMANDS[k].summary);
    fputs("\nExample:\n  pauca lasso diabetes.csv --target y\n", out);
}

static exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_USAGE;
    }
    const char *word = argv[1];
    for (int k = 0; k < COMMAND_COUNT; k++)
        if (strcmp(word, COMMANDS[k].name) == 0)
            return COMMANDS[k].run(argc - 1, argv + 1);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help(stdout);
    else if (strcmp(word, "--version") == 0)
        printf("pauca %s\n", pauca_version());
    else
        return usage_error("unknown command %s; see pauca --help",
                           text_excerpt(span_of(word)).text);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    static char line_buffer[BUFSIZ];
    setvbuf(stderr, line_buffer, _IOLBF, sizeof line_buffer); /* one write for each message */
    text_init();
    progress_init();
    exit_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = data_error("cannot write to standard output: %s", strerror(errno));
    return (int)status;
}
