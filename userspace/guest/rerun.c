// SPDX-License-Identifier: GPL-2.0
/* Runs one of our own commands in a guest, with the files that it names. */
#include <libgen.h>
#include <sys/stat.h>

#include "util/paths.h"
#include "util/strings.h"
#include "guest/guest.h"

/* Under these, a path means the guest's own file. A shell's `<(command)` is ours. */
static bool belongs_to_guest(const char *path)
{
	if (starts_with(path, "/dev/fd/") || starts_with(path, "/dev/shm/"))
		return false;
	return starts_with(path, "/dev/") || starts_with(path, "/proc/") ||
	       starts_with(path, "/sys/");
}

static void put_if_file(words_t *put, const words_t *get, const char *path)
{
	struct stat status;

	if (!belongs_to_guest(path) && !words_have(put, path) && !words_have(get, path) &&
	    !stat(path, &status) && (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)))
		words_add(put, "%s", path);
}

/* Brings the program that the user's PATH gives, and lets the guest's PATH find it. */
static void put_program(words_t *put, const words_t *get, words_t *variables, const char *name)
{
	bool guest_has_it = strchr(name, '/') || !strcmp(name, "alloclab") || !strcmp(name, "sh");
	char *path __free(free) = guest_has_it ? NULL : find_on_path(name);

	if (!path)
		return;
	put_if_file(put, get, path);
	words_add(variables, "PATH=/usr/bin:%s:.", dirname(path));
}

int vm_rerun(const struct vm_options *options, char *const *arguments)
{
	struct vm_options inner = options ? *options : (struct vm_options){ 0 };
	words_t command __free(words) = { 0 }, variables __free(words) = { 0 };
	words_t put __free(words) = { 0 }, get __free(words) = { 0 };
	struct vm_result result;
	int status;

	words_add(&command, "/usr/bin/alloclab");
	words_extend(&command, (const char *const *)arguments);
	words_extend(&put, inner.put);
	words_extend(&get, inner.get);
	words_extend(&variables, inner.environment);
	for_each_word(word, arguments + 1) {
		put_if_file(&put, &get, *word);
		if (strchr(*word, '='))
			put_if_file(&put, &get, strchr(*word, '=') + 1);
		if (!strcmp(word[-1], "--"))
			put_program(&put, &get, &variables, *word);
	}
	inner.put = words_of(&put);
	inner.environment = words_of(&variables);
	inner.same_paths = true;
	inner.input = inner.input ?: "-";

	fflush(stdout);
	if (vm_run(&inner, words_of(&command), &result))
		return 2;
	status = vm_report(&result) && result.status <= 0 ? 1 : result.status;
	free(result.log);
	return status;
}
