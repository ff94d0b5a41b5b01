/* What goes before and after every call of the library. */
#ifndef PAUCA_CLI_LIBRARY_H
#define PAUCA_CLI_LIBRARY_H

#include "base/json.h"
#include "settings.h"

/* A context that shows its progress under the name of the activity. One exists at a time. */
pauca_context *library_begin(const common_settings *settings, const char *activity);

/* Makes the progress of the next call count as a part of a larger job. */
void library_set_part(int64_t done_before, int64_t total);

/* Destroys the context. If the call on the data failed, gives the library's reason. */
exit_status library_end(pauca_context *ctx, pauca_status outcome, const dataset *data);

/* Initialised. The caller frees them. */
pauca_report *reports_create(int64_t count);

/* Adds members to an open object. */
void report_write(json_writer *json, const pauca_report *report);

int64_t count_unconverged(const pauca_report *reports, int64_t count);

const char *convergence_remedy(int64_t max_iter);

/* The exit status of problems that the noun names, with a warning if any did not converge. */
exit_status check_convergence(const pauca_report *reports, int64_t count, const char *noun,
                              int64_t max_iter);

#endif
