/* The commands. argv[0] is the command's name. */
#ifndef PAUCA_CLI_COMMANDS_H
#define PAUCA_CLI_COMMANDS_H

#include "base/messages.h"

exit_status lasso_command(int argc, char **argv);
exit_status lars_command(int argc, char **argv);
exit_status omp_command(int argc, char **argv);
exit_status bpdn_command(int argc, char **argv);
exit_status predict_command(int argc, char **argv);
exit_status encode_command(int argc, char **argv);
exit_status deconvolve_command(int argc, char **argv);
exit_status classify_command(int argc, char **argv);
exit_status pca_command(int argc, char **argv);
exit_status fda_command(int argc, char **argv);
exit_status cca_command(int argc, char **argv);
exit_status eig_command(int argc, char **argv);
exit_status convert_command(int argc, char **argv);

#endif
