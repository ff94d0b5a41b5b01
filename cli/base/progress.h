/* The progress bar. It shows on a terminal only, once the program has run for a second. A thread of
 * its own draws it, so work that never reports, such as waiting on a pipe, shows too. */
#ifndef PAUCA_CLI_PROGRESS_H
#define PAUCA_CLI_PROGRESS_H

#include <stdint.h>

void progress_init(void);

/* Says what is being done, from any thread, until the next call. The activity must outlive that. A
 * total of 0 is unknown. The detail follows the bar. */
void progress_show(const char *activity, int64_t done, int64_t total, const char *detail);

/* Removes the bar, as is needed before printing a result. */
void progress_clear(void);

/* Keep the bar away while a message is printed. */
void progress_pause(void);
void progress_resume(void);

#endif
