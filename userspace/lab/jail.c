// SPDX-License-Identifier: GPL-2.0
/*
 * A jail's folder, TMPDIR/alloclab-XXXXXX/work. Anyone may write in `work`, since root's inmates
 * run as nobody, but only its owner can pass through the folder above; inmates start inside.
 */
#include "lab/jail.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/memory.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

void close_from(int first)
{
	for (int fd = first; fd < 1024; fd++)
		close(fd);
}

static void remove_tree(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The janitor leaves our process group, so that the Ctrl-C which ends us spares it. */
static int hire_janitor(struct jail *jail, const char *outer)
{
	int ends[2];
	char none;

	if (pipe(ends))
		return -1;
	jail->janitor = fork();
	if (jail->janitor == 0) {
		setpgid(0, 0);
		dup2(ends[0], 0);
		close_from(1);
		while (read(0, &none, 1) < 0 && errno == EINTR)
			continue;
		remove_tree(outer);
		_exit(0);
	}
	close(ends[0]);
	jail->lifeline = ends[1];
	return jail->janitor < 0 ? -1 : fcntl(jail->lifeline, F_SETFD, FD_CLOEXEC);
}

int jail_open(struct jail *jail, bool confined, char *why)
{
	char *pattern = xasprintf("%s/alloclab-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	char *outer = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
	int error = 0;

	*jail = (struct jail){ outer ? xasprintf("%s/work", outer) : NULL, confined };
	if (!outer || hire_janitor(jail, outer) || mkdir(jail->folder, 0777) ||
	    chmod(jail->folder, 0777))
		error = explain(why, -EIO, "cannot make %s: %s", pattern, strerror(errno));
	free(outer);
	free(pattern);
	return error;
}

void jail_close(struct jail *jail)
{
	if (!jail->folder)
		return;
	*strrchr(jail->folder, '/') = '\0';
	remove_tree(jail->folder);
	if (jail->janitor > 0) {
		jail_stop(jail->janitor);
		close(jail->lifeline);
	}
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
