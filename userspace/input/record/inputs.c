// SPDX-License-Identifier: GPL-2.0
/* Finds the names of files in a command: FILE, --input=FILE, @FILE, or sh -c 'sort <FILE'. */
#include "input/record/inputs.h"
#include "util/memory.h"
#include "util/outfile.h"
#include "util/paths.h"
#include "util/strings.h"

#define SHELL_PUNCTUATION " \t\n=;<>|&()'\"`"

char *program_path(const char *name)
{
	return (strchr(name, '/') ? NULL : find_on_path(name)) ?: xstrdup(name);
}

void protect_program(const char *name)
{
	char *path __free(free) = program_path(name);

	outfile_protect(path);
}

static void protect_words(const char *script)
{
	char *copy __free(free) = xstrdup(script);

	for (char *rest = copy; rest;)
		outfile_protect(strsep(&rest, SHELL_PUNCTUATION));
}

void protect_command(char *const *command)
{
	bool shell = false;

	protect_program(command[0]);
	for (size_t i = 1; command[i]; i++) {
		const char *argument = command[i], *equals = strchr(argument, '=');

		outfile_protect(argument);
		if (equals || *argument == '@')
			outfile_protect((equals ?: argument) + 1);
		/* Words of any other language would match files by chance. */
		shell |= ends_with(command[i - 1], "sh");
		if (shell && *command[i - 1] == '-' && ends_with(command[i - 1], "c"))
			protect_words(argument);
	}
}
