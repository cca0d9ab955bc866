// SPDX-License-Identifier: GPL-2.0
/* Output files that appear whole or not at all. */
#include <signal.h>
#include <sys/stat.h>

#include "core/text.h"
#include "util/memory.h"
#include "util/outfile.h"

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ };

static struct outfile *unfinished;
static pid_t writer; /* a forked child must leave its parent's files alone */

static void remove_unfinished(void)
{
	for (struct outfile *file = unfinished; file && getpid() == writer; file = file->next)
		unlink(file->temporary);
}

static void die_tidily(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

/* A signal that the program already handles or ignores will not end it behind our back. */
static void watch(struct outfile *file)
{
	if (writer != getpid()) {
		writer = getpid();
		unfinished = NULL;
		atexit(remove_unfinished);
	}
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		struct sigaction action;

		if (!sigaction(fatal_signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
			signal(fatal_signals[i], die_tidily);
	}
	file->next = unfinished;
	unfinished = file;
}

static void forget(struct outfile *file)
{
	for (struct outfile **link = &unfinished; *link; link = &(*link)->next) {
		if (*link == file) {
			*link = file->next;
			break;
		}
	}
	free(file->temporary);
	free(file->path);
	*file = (struct outfile){ 0 };
}

static FILE *open_temporary(struct outfile *file, const struct stat *old)
{
	FILE *stream;

	file->temporary = xasprintf("%s.%d.part", file->path, (int)getpid());
	watch(file);
	unlink(file->temporary);
	stream = fopen(file->temporary, "wxe");
	if (stream && old)
		fchmod(fileno(stream), old->st_mode & 0777);
	return stream;
}

int outfile_open(struct outfile *file, const char *path, char *why)
{
	struct stat old;
	bool exists = !stat(path, &old);
	char *target = exists && S_ISREG(old.st_mode) ? realpath(path, NULL) : NULL;
	int error;

	*file = (struct outfile){ .path = target ? target : xstrdup(path) };
	if (!strcmp(path, "-"))
		file->stream = stdout;
	else if (exists && !target)
		file->stream = fopen(path, "we");
	else
		file->stream = open_temporary(file, exists ? &old : NULL);
	if (file->stream)
		return 0;
	error = errno;
	forget(file);
	return explain(why, -error, "cannot write %s: %s", path, strerror(error));
}

/* Returns 0 or an errno value. */
static int finish(struct outfile *file)
{
	int error = 0;

	if (fflush(file->stream) || ferror(file->stream))
		error = errno ? errno : EIO;
	if (file->stream != stdout && fclose(file->stream) && !error)
		error = errno;
	return error;
}

int outfile_commit(struct outfile *file, char *why)
{
	int error = finish(file);

	if (!error && file->temporary && rename(file->temporary, file->path))
		error = errno;
	if (error)
		explain_why(why, "cannot write %s: %s", file->path, strerror(error));
	if (error && file->temporary)
		unlink(file->temporary);
	forget(file);
	return -error;
}

void outfile_abandon(struct outfile *file)
{
	if (file->stream)
		finish(file);
	if (file->temporary)
		unlink(file->temporary);
	forget(file);
}
