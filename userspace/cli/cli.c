// SPDX-License-Identifier: GPL-2.0
/* Messages and argument readers for every command. */
#include <stdlib.h>

#include "cli/cli.h"
#include "util/memory.h"

int cli_error(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	fputs("alloclab: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return EXIT_USAGE;
}

int cli_input_error(const char *why)
{
	fprintf(stderr, "%s\n", why);
	return EXIT_USAGE;
}

int cli_option(const struct command *command, int argc, char **argv, const char *letters,
	       const struct option *options)
{
	bool in_order = letters[0] == '+';
	char *quiet __free(free) = xasprintf("%s:%s", in_order ? "+" : "", letters + in_order);
	int option = getopt_long(argc, argv, quiet, options, NULL);
	const char *word = argv[optind - 1];

	if (option == ':')
		exit(cli_error("%s needs a value; see `alloclab %s --help`", word, command->name));
	if (option != '?')
		return option;
	if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
		printf("usage: alloclab %s", command->usage);
		exit(EXIT_DONE);
	}
	if (optopt && strncmp(word, "--", 2) != 0)
		word = xasprintf("-%c", optopt);
	exit(cli_error("%s has no option %s; see `alloclab %s --help`", command->name, word,
		       command->name));
}

u64 cli_size(const char *option, const char *value, u64 least, u64 most)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	u64 size;

	if (read_size(option, WORD(value), least, most, &size, why))
		exit(cli_error("%s", why));
	return size;
}

int cli_choice(const char *option, const char *value, const char *const *choices)
{
	char buffer[ALLOCLAB_MESSAGE_MAX];
	struct text valid = text_in(buffer, sizeof(buffer));

	for (int i = 0; choices[i]; i++) {
		if (!strcasecmp(value, choices[i]))
			return i;
		text_add(&valid, "%s%s", i ? ", " : "", choices[i]);
	}
	exit(cli_error("%s: '%s' is not one of %s", option, value, buffer));
}

void cli_print_json(json_t *value)
{
	json_dumpf(must(value), stdout, JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(value);
}
