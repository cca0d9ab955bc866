// SPDX-License-Identifier: GPL-2.0
/* Finds the command and runs it. The build lists the files of commands/ in COMMANDS. */
#include "cli/cli.h"

#define VERSION "0.1.0"

#define COMMAND(name) &name##_command,
static const struct command *const commands[] = { COMMANDS NULL };

static void print_commands(FILE *out)
{
	fputs("usage: alloclab COMMAND [ARGUMENT]...\n\n", out);
	for (size_t i = 0; commands[i]; i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n`alloclab COMMAND --help` shows a command's options.\n", out);
}

static int dispatch(int argc, char **argv)
{
	bool help =
		!strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h");
	const char *name = argv[help];

	if (!name) {
		print_commands(stdout);
		return EXIT_DONE;
	}
	if (!strcmp(name, "--version")) {
		puts("alloclab " VERSION);
		return EXIT_DONE;
	}
	for (size_t i = 0; commands[i]; i++) {
		if (strcmp(name, commands[i]->name) != 0)
			continue;
		if (!help)
			return commands[i]->run(argc, argv);
		printf("usage: alloclab %s", commands[i]->usage);
		return EXIT_DONE;
	}
	cli_error("there is no command '%s' in this build", name);
	print_commands(stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		print_commands(stderr);
		return EXIT_USAGE;
	}
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		return cli_error("cannot write the output: %s", strerror(errno));
	return status;
}
