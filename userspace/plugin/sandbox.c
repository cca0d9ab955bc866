// SPDX-License-Identifier: GPL-2.0
/*
 * A sandbox's folder is TMPDIR/alloclab-XXXXXX/work. Anyone may write in `work`, since root runs
 * confined processes as nobody. They start inside it, and only its owner can pass through the
 * folder above.
 */
#include "plugin/sandbox.h"

#include <sys/stat.h>

#include "plugin/student.h"
#include "util/memory.h"

int sandbox_open(struct sandbox *sandbox, bool confined, char *why)
{
	int error;

	*sandbox = (struct sandbox){ .confined = confined };
	error = scratch_open(&sandbox->outer, NULL, why);
	if (error)
		return error;
	sandbox->folder = xasprintf("%s/work", sandbox->outer.folder);
	if (mkdir(sandbox->folder, 0777) || chmod(sandbox->folder, 0777))
		return explain(why, -EIO, "cannot make %s: %s", sandbox->folder, strerror(errno));
	return 0;
}

void sandbox_close(struct sandbox *sandbox)
{
	scratch_close(&sandbox->outer);
	free(sandbox->folder);
	sandbox->folder = NULL;
}

int sandbox_put(const struct sandbox *sandbox, const char *name, const struct content *content,
		char *why)
{
	char *path __free(free) = xasprintf("%s/%s", sandbox->folder, name);
	mode_t mask = umask(022);
	int error = write_whole(path, content->bytes, content->size, why);

	umask(mask);
	return error;
}

int sandbox_copy(const struct sandbox *sandbox, const char *name, const char *path, char *why)
{
	struct content content __free(content) = { 0 };
	int error = read_whole(path, SOURCE_LIMIT, &content, why);

	return error ?: sandbox_put(sandbox, name, &content, why);
}

char *sandbox_read(const struct sandbox *sandbox, const char *name, size_t limit)
{
	char *path __free(free) = xasprintf("%s/%s", sandbox->folder, name);
	char why[ALLOCLAB_MESSAGE_MAX];
	struct content content;

	read_whole(path, limit, &content, why);
	return content.bytes ?: xstrdup("");
}
