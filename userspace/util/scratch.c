// SPDX-License-Identifier: GPL-2.0
/*
 * A signal handler could not remove a tree safely, and would never see SIGKILL. So another process
 * does it: the janitor reads from a pipe, which the kernel closes when this program ends.
 */
#include "util/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "util/memory.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void be_janitor(const char *folder, int lifeline)
{
	char none;

	dup2(lifeline, STDIN_FILENO);
	closefrom(1);
	while (read(STDIN_FILENO, &none, 1) < 0 && errno == EINTR)
		continue;
	remove_tree(folder);
	_exit(0);
}

static int hire_janitor(struct scratch *scratch)
{
	int ends[2];

	if (pipe(ends))
		return -1;
	scratch->janitor = fork();
	if (scratch->janitor == 0)
		be_janitor(scratch->folder, ends[0]);
	close(ends[0]);
	scratch->lifeline = ends[1];
	if (scratch->janitor < 0)
		return -1;
	/* Outside our process group, it is spared by the Ctrl-C that ends us. */
	setpgid(scratch->janitor, 0);
	return fcntl(scratch->lifeline, F_SETFD, FD_CLOEXEC);
}

int scratch_open(struct scratch *scratch, const char *prefix, char *why)
{
	const char *temporary = getenv("TMPDIR");
	char *pattern = prefix ? xasprintf("%sXXXXXX", prefix) :
				 xasprintf("%s/alloclab-XXXXXX",
					   temporary && *temporary ? temporary : "/tmp");
	int error = 0;

	*scratch = (struct scratch){ mkdtemp(pattern) ? realpath(pattern, NULL) : NULL };
	if (!scratch->folder || hire_janitor(scratch)) {
		error = explain(why, -EIO, "cannot make %s: %s", pattern, strerror(errno));
		scratch_close(scratch);
	}
	free(pattern);
	return error;
}

void scratch_close(struct scratch *scratch)
{
	if (scratch->folder)
		remove_tree(scratch->folder);
	if (scratch->janitor > 0) {
		kill(scratch->janitor, SIGKILL);
		while (waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	if (scratch->janitor)
		close(scratch->lifeline);
	free(scratch->folder);
	*scratch = (struct scratch){ 0 };
}
