// SPDX-License-Identifier: GPL-2.0
/* Saving scripts. An outbox holds a name and then a script for each save, each ending in a NUL. */
#include "view/shell/save.h"

#include "util/files.h"
#include "util/outfile.h"
#include "util/word_list.h"

/* Not write_whole(), which makes folders: `save ~/demo.al` would leave one called ~. */
static int write_script(const char *path, const char *script, char *why)
{
	struct outfile file;
	int error = outfile_open(&file, path, why);

	if (error)
		return error;
	fputs(script, file.stream);
	return outfile_commit(&file, why);
}

/* The host takes a guest's word for nothing but a plain name in the working folder. */
static bool is_plain(const char *name)
{
	return *name && *name != '.' && !strchr(name, '/');
}

static int post_script(const char *outbox, const char *name, const char *script, char *why)
{
	FILE *out;

	if (!is_plain(name))
		return explain(why, -EINVAL,
			       "from a guest, save under a plain name, with no folder");
	out = fopen(outbox, "a");
	if (out)
		fprintf(out, "%s%c%s%c", name, '\0', script, '\0');
	if (!out || fclose(out))
		return explain(why, -EIO, "cannot write %s: %s", outbox, strerror(errno));
	return 0;
}

int save_script(struct saver *saver, const char *path, bool replace, const char *script, char *why)
{
	int error;

	if (!*path && !saver->path)
		return explain(why, -EINVAL, "save needs a file's name, as in `save demo.al`");
	if (!*path || (saver->path && !strcmp(path, saver->path)))
		path = saver->path;
	else if (!replace && exists(path))
		return explain(why, -EEXIST, "%s exists; `save! %s` replaces it", path, path);
	error = saver->outbox ? post_script(saver->outbox, path, script, why) :
				write_script(path, script, why);
	if (!error && path != saver->path) {
		free(saver->path);
		saver->path = xstrdup(path);
	}
	return error;
}

int outbox_start(const char *outbox, char *why)
{
	return write_script(outbox, "", why);
}

static void deliver(const char *name, const char *script)
{
	char why[ALLOCLAB_MESSAGE_MAX], *path __free(free) = xstrdup(name);

	for (int copy = 1; exists(path); copy++) {
		free(path);
		path = xasprintf("%s.%d", name, copy);
	}
	if (write_script(path, script, why))
		fprintf(stderr, "%s; here is the script:\n%s", why, script);
	else
		fprintf(stderr, "brought back %s\n", path);
}

void outbox_deliver(const char *outbox)
{
	FILE *in __free(fclose) = fopen(outbox, "r");
	words_t parts __free(words) = { 0 };
	char *part __free(free) = NULL;
	size_t size = 0;

	while (in && getdelim(&part, &size, '\0', in) > 0)
		words_add(&parts, "%s", part);
	for (size_t i = 0; i + 1 < parts.count; i += 2) {
		bool superseded = false;

		for (size_t later = i + 2; later + 1 < parts.count; later += 2)
			superseded |= !strcmp(parts.items[i], parts.items[later]);
		if (!superseded && is_plain(parts.items[i]))
			deliver(parts.items[i], parts.items[i + 1]);
	}
}
