// SPDX-License-Identifier: GPL-2.0
/*
 * A jail's folder, TMPDIR/alloclab-XXXXXX/work. Anyone may write in `work`, since root's inmates
 * run as nobody, but only its owner can pass through the folder above; inmates start inside.
 */
#include "plugin/jail.h"

#include <sys/stat.h>

#include "plugin/student.h"
#include "util/memory.h"

int jail_open(struct jail *jail, bool confined, char *why)
{
	int error;

	*jail = (struct jail){ .confined = confined };
	error = scratch_open(&jail->outer, NULL, why);
	if (error)
		return error;
	jail->folder = xasprintf("%s/work", jail->outer.folder);
	if (mkdir(jail->folder, 0777) || chmod(jail->folder, 0777))
		return explain(why, -EIO, "cannot make %s: %s", jail->folder, strerror(errno));
	return 0;
}

void jail_close(struct jail *jail)
{
	scratch_close(&jail->outer);
	free(jail->folder);
	jail->folder = NULL;
}

int jail_put(const struct jail *jail, const char *name, const struct content *content, char *why)
{
	char *path = xasprintf("%s/%s", jail->folder, name);
	mode_t mask = umask(022);
	int error = write_whole(path, content->bytes, content->size, why);

	umask(mask);
	free(path);
	return error;
}

int jail_copy(const struct jail *jail, const char *name, const char *path, char *why)
{
	struct content content;
	int error = read_whole(path, SOURCE_LIMIT, &content, why);

	error = error ?: jail_put(jail, name, &content, why);
	free(content.bytes);
	return error;
}

char *jail_read(const struct jail *jail, const char *name, size_t limit)
{
	char *path = xasprintf("%s/%s", jail->folder, name), why[ALLOCLAB_MESSAGE_MAX];
	struct content content;

	read_whole(path, limit, &content, why);
	free(path);
	return content.bytes ?: xstrdup("");
}
