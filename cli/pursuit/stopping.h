/* The limits that users put on a pursuit, and the words for how it ended. */
#ifndef PAUCA_CLI_STOPPING_H
#define PAUCA_CLI_STOPPING_H

#include "settings.h"

enum { ENDING_COUNT = PAUCA_END_STEPS + 1 };

typedef struct {
    common_settings common;
    pauca_pursuit_options fit;
    double alpha;                                /* in the command's own scaling */
    bool has_alpha, has_max_residual, has_noise; /* 0 is a value that users give */
    bool default_nonzeros;
} pursuit_settings;

void pursuit_init(pursuit_settings *settings);

/* --max-residual and --noise. */
void add_bound_options(command_syntax *syntax, pursuit_settings *settings);

/* Those, --nonzeros and --max-steps, under a heading. */
void add_limit_options(command_syntax *syntax, pursuit_settings *settings);

/* As settings_parse. */
exit_status pursuit_parse(command_syntax *syntax, pursuit_settings *settings, int argc,
                          char **argv);

bool has_bound(const pursuit_settings *settings);

/* It has a limit other than --max-steps. */
bool has_goal(const pursuit_settings *settings);

/* The bound on the residual of a signal of this length. */
double bound_of(const pursuit_settings *settings, int64_t length);

/* If there is no limit at all, sets --nonzeros to a tenth of count, within 1 and most. */
void limit_by_default(pursuit_settings *settings, int64_t count, int64_t most);

/* Refuses more non-zeros than the count of the file's atoms, which it calls by the noun. */
exit_status check_nonzeros(const pursuit_settings *settings, const dataset *data, int64_t count,
                           const char *noun);

/* For JSON. */
const char *ending_name(pauca_ending ending);

/* It follows "ended". */
typedef struct {
    char text[96];
} ending_phrase;
ending_phrase ending_explain(const pursuit_settings *settings, pauca_ending ending);

/* Whether the pursuit that led to vector t of codes ended before it did what was asked. */
bool fell_short(const pursuit_settings *settings, const pauca_codes *codes, int64_t t,
                int64_t length);

/* Says why, of the subject, and returns the exit status. */
exit_status warn_about_shortfall(const pursuit_settings *settings, const pauca_codes *codes,
                                 int64_t t, int64_t length, const char *subject);

#endif
