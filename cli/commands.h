/* The commands, each in a folder of its own. argv[0] is the command's name. */
#ifndef PAUCA_CLI_COMMANDS_H
#define PAUCA_CLI_COMMANDS_H

#include "base/messages.h"

exit_status lasso_command(int argc, char **argv);

#endif
