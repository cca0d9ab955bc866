// SPDX-License-Identifier: GPL-2.0
/* Puts our items at the head of the lists that the loader and ASan read, and takes them out. */
#include <stdio.h>
#include <string.h>

#include "input/record/environment.h"

/* Otherwise ASan refuses to run behind a preloaded library. */
#define ASAN_OPTION "verify_asan_link_order=no"
#define LISTS	    2
#define NAME_BYTES  64 /* for any name of ours, with its punctuation and a ticket */

static const char *const list_names[LISTS] = { "LD_PRELOAD", "ASAN_OPTIONS" };

static const char *our_item(const struct preload *preload, int list)
{
	return list ? ASAN_OPTION : preload->library;
}

static const char *value_of(const char *variable, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(variable, name, length) && variable[length] == '=' ? variable + length + 1 :
									     NULL;
}

static size_t index_of(char *const *variables, const char *name)
{
	size_t i = 0;

	while (variables[i] && !value_of(variables[i], name))
		i++;
	return i;
}

const char *environment_get(char *const *variables, const char *name)
{
	const char *variable = variables ? variables[index_of(variables, name)] : NULL;

	return variable ? value_of(variable, name) : NULL;
}

/* The pointers of a copy: the variables, ours, and a NULL. The text of ours comes after them. */
static size_t slots(char *const *variables)
{
	size_t count = 0;

	while (variables && variables[count])
		count++;
	return count + LISTS + 2;
}

size_t environment_size(char *const *variables, const struct preload *preload)
{
	size_t text = NAME_BYTES + strlen(preload->spool);

	for (int list = 0; list < LISTS; list++)
		text += NAME_BYTES + strlen(our_item(preload, list)) +
			strlen(environment_get(variables, list_names[list]) ?: "");
	return slots(variables) + text / sizeof(char *) + 1;
}

/* Returns where the text may go. */
static char *copy(char *const *variables, char **buffer)
{
	size_t count = slots(variables);

	memset(buffer, 0, count * sizeof(*buffer));
	for (size_t i = 0; variables && variables[i]; i++)
		buffer[i] = variables[i];
	return (char *)(buffer + count);
}

static void drop(char **variables, const char *name)
{
	for (size_t i = index_of(variables, name); variables[i]; i++)
		variables[i] = variables[i + 1];
}

char **environment_add(char *const *variables, const struct preload *preload, uint64_t ticket,
		       char **buffer)
{
	char *text = copy(variables, buffer);

	for (int list = 0; list < LISTS; list++) {
		const char *name = list_names[list], *old = environment_get(buffer, name);

		if (old && strstr(old, our_item(preload, list)))
			continue;
		buffer[index_of(buffer, name)] = text;
		text += 1 + sprintf(text, "%s=%s%s%s", name, our_item(preload, list),
				    old ? ":" : "", old ?: "");
	}
	sprintf(text, SPOOL_VARIABLE "=%llu,%s", (unsigned long long)ticket, preload->spool);
	buffer[index_of(buffer, SPOOL_VARIABLE)] = text;
	return buffer;
}

char **environment_remove(char *const *variables, const struct preload *preload, char **buffer)
{
	char *text = copy(variables, buffer);

	for (int list = 0; list < LISTS; list++) {
		const char *name = list_names[list], *value = environment_get(buffer, name) ?: "";
		size_t length = strlen(our_item(preload, list));

		if (strncmp(value, our_item(preload, list), length) != 0)
			continue;
		if (value[length] == ':') {
			buffer[index_of(buffer, name)] = text;
			text += 1 + sprintf(text, "%s=%s", name, value + length + 1);
		} else if (!value[length]) {
			drop(buffer, name);
		}
	}
	drop(buffer, SPOOL_VARIABLE);
	return buffer;
}
