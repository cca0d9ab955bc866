/* SPDX-License-Identifier: GPL-2.0 */
/* What every command shares: its table row, exit statuses, messages and argument readers. */
#ifndef ALLOCLAB_CLI_H
#define ALLOCLAB_CLI_H

#include <getopt.h>
#include <jansson.h>

#include "base/text.h"

enum { EXIT_DONE = 0, EXIT_FAULT = 1, EXIT_USAGE = 2 };

/* commands/NAME.c defines `const struct command NAME_command`. */
struct command {
	const char *name;
	const char *summary; /* one line, for `alloclab help` */
	const char *usage;   /* what follows "usage: alloclab ", with the options, for --help */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

#define COMMAND(name) extern const struct command name##_command;
COMMANDS
#undef COMMAND

/* Prints "alloclab: ..." on standard error, and returns EXIT_USAGE. */
__printf(1, 2) int cli_error(const char *format, ...);
/* Likewise for a cause that names its own file, and so is printed as it is. */
int cli_input_error(const char *why);

/*
 * getopt_long(), less the chores: it answers -h and --help, and exits with EXIT_USAGE on an unknown
 * option or a missing value. Start `letters` with '+' to stop at the first operand.
 */
int cli_option(const struct command *command, int argc, char **argv, const char *letters,
	       const struct option *options);

/* These read an option's value, or exit with a message that names `option`. */
u64 cli_size(const char *option, const char *value, u64 least, u64 most);
/* `choices` ends with NULL; the result is an index. */
int cli_choice(const char *option, const char *value, const char *const *choices);

/* Prints a JSON value as one line on standard output, and releases it. */
void cli_print_json(json_t *value);

#endif
