/* Picks the command. Ctrl-C ends the program at once: only a half-written file needs undoing. */
#include <errno.h>
#include <pauca.h>

#include "base/help.h"
#include "base/suggest.h"
#include "commands.h"
#include "report/page.h"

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
    {"predict", "apply a saved model to new data", predict_command},
    {"convert", "turn any file that these read into .npy, .mtx or .csv", convert_command},
};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_help(FILE *out)
{
    fputs("Usage: pauca COMMAND [ARGUMENTS]\n"
          "       pauca --help | --man | --version\n"
          "\n"
          "Sparse solutions, exactly.\n"
          "\n"
          "Commands (pauca COMMAND --help tells more):\n",
          out);
    for (int k = 0; k < COMMAND_COUNT; k++)
        fprintf(out, "  %-11s %s\n", COMMANDS[k].name, COMMANDS[k].summary);
    fputs("\nExample:\n  pauca lasso diabetes.csv --target y\n", out);
}

static void print_man_page(void)
{
    printf(".TH PAUCA 1 \"\" \"pauca %s\" \"User Commands\"\n", pauca_version());
    fputs(".SH NAME\npauca \\- sparse solutions, exactly\n"
          ".SH SYNOPSIS\n.B pauca\n.I COMMAND\n.RI [ ARGUMENTS ]\n.br\n"
          ".B pauca \\-\\-help | \\-\\-man | \\-\\-version\n"
          ".SH DESCRIPTION\n"
          "Results go to standard output.\n"
          "Messages go to standard error, and so does a progress bar on a terminal.\n"
          "Each command has a section below, where defaults are in brackets.\n",
          stdout);
    for (int k = 0; k < COMMAND_COUNT; k++) {
        printf(".TP 12\n.B %s\n", COMMANDS[k].name);
        roff_print(COMMANDS[k].summary);
        putchar('\n');
    }
    help_as_man_page();
    for (int k = 0; k < COMMAND_COUNT; k++)
        COMMANDS[k].run(2, (char *[]){"", "--help", NULL});
    fputs(".SH EXIT STATUS\n0 for success, 1 for bad data, 2 for bad usage and 3 for no "
          "convergence.\n"
          ".SH SEE ALSO\nThe manual, which is installed with the documentation.\n",
          stdout);
}

static exit_status refuse_command(const char *word)
{
    static const char *const others[] = {"--help", "--man", "--version"};
    suggestion best = {.typed = span_of(word)};
    for (int k = 0; k < COMMAND_COUNT; k++)
        suggestion_offer(&best, span_of(COMMANDS[k].name));
    for (size_t k = 0; k < sizeof others / sizeof *others; k++)
        suggestion_offer(&best, span_of(others[k]));
    return usage_error("unknown command %s%s", text_excerpt(best.typed).text,
                       best.nearest.begin ? suggestion_phrase(&best).text : "; see pauca --help");
}

static exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_USAGE;
    }
    bool wants_help = strcmp(argv[1], "help") == 0;
    const char *word = !wants_help ? argv[1] : (argc > 2 ? argv[2] : "--help");
    for (int k = 0; k < COMMAND_COUNT; k++)
        if (strcmp(word, COMMANDS[k].name) == 0)
            return wants_help ? COMMANDS[k].run(2, (char *[]){"", "--help", NULL})
                              : COMMANDS[k].run(argc - 1, argv + 1);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help(stdout);
    else if (strcmp(word, "--man") == 0)
        print_man_page();
    else if (strcmp(word, "--version") == 0)
        printf("pauca %s\n", pauca_version());
    else
        return refuse_command(word);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    static char line_buffer[BUFSIZ];
    setvbuf(stderr, line_buffer, _IOLBF, sizeof line_buffer); /* one write for each message */
    text_init();
    progress_init();
    page_remember_command(argc, argv);
    exit_status status = dispatch(argc, argv);
    progress_clear();
    if (fflush(stdout) != 0 || ferror(stdout))
        status = data_error("cannot write to standard output: %s", strerror(errno));
    return status == STATUS_HELPED ? STATUS_OK : (int)status;
}
