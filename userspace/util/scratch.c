// SPDX-License-Identifier: GPL-2.0
/*
 * A signal handler could not remove a tree safely, and would never see SIGKILL. So another process
 * does it: the cleaner reads from a pipe, which the kernel closes when this program ends.
 */
#include "util/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "util/child.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int clean_up(void *folder)
{
	char none;

	/* Whoever reads our output must not have to wait for this process too. */
	closefrom(STDOUT_FILENO);
	TEMP_FAILURE_RETRY(read(STDIN_FILENO, &none, 1));
	remove_tree(folder);
	return 0;
}

static int start_cleaner(struct scratch *scratch)
{
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	pid = child_start(&(struct child){
		.streams = (int[]){ ends[0], 1, 2 }, .run = clean_up, .arg = scratch->folder });
	close(ends[0]);
	scratch->cleaner = pid;
	scratch->pipe = ends[1];
	if (pid < 0)
		return pid;
	/* Outside our process group, it is spared by the Ctrl-C that ends us. */
	setpgid(pid, 0);
	return 0;
}

int scratch_open(struct scratch *scratch, const char *prefix, char *why)
{
	const char *temporary = getenv("TMPDIR") ?: "";
	char *pattern __free(free) =
		prefix ? xasprintf("%sXXXXXX", prefix) :
			 xasprintf("%s/alloclab-XXXXXX", *temporary ? temporary : "/tmp");
	int error;

	*scratch = (struct scratch){ mkdtemp(pattern) ? realpath(pattern, NULL) : NULL };
	error = scratch->folder ? start_cleaner(scratch) : -errno;
	if (!error)
		return 0;
	scratch_close(scratch);
	return explain(why, -EIO, "cannot make %s: %s", pattern, strerror(-error));
}

void scratch_close(struct scratch *scratch)
{
	if (scratch->folder)
		remove_tree(scratch->folder);
	if (scratch->cleaner > 0)
		child_stop(scratch->cleaner, SIGKILL);
	if (scratch->cleaner)
		close(scratch->pipe);
	free(scratch->folder);
	*scratch = (struct scratch){ 0 };
}
