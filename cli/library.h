/* What goes before and after every call of the library. */
#ifndef PAUCA_CLI_LIBRARY_H
#define PAUCA_CLI_LIBRARY_H

#include "settings.h"

/* A context that shows its progress under the name of the activity. */
pauca_context *library_begin(const common_settings *settings, const char *activity);

/* Destroys the context. If the call on the data failed, says why in the command line's terms. */
exit_status library_end(pauca_context *ctx, pauca_status outcome, const dataset *data);

#endif
