// SPDX-License-Identifier: GPL-2.0
/* Output files that appear whole or not at all, and the rule for what they may replace. */
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/text.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/outfile.h"
#include "util/strings.h"

#define MAX_LINKS 40 /* as many as Linux follows */

struct input {
	dev_t device;
	ino_t inode;
	char *path;
};

static void *inputs; /* a search tree, since a folder may hold very many */
static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ };

static struct outfile *unfinished;
static pid_t writer; /* a forked child must leave its parent's files alone */

static int cannot_write(const char *path, int error, char *why)
{
	return explain(why, -error, "cannot write %s: %s", path, strerror(error));
}

static bool leads_to(const char *path, const struct stat *file)
{
	struct stat status;

	return !stat(path, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

static int by_identity(const void *one, const void *other)
{
	const struct input *a = one, *b = other;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->inode > b->inode) - (a->inode < b->inode);
}

/* The path is tried again, because the inode of a deleted input may be given to a new file. */
static bool is_input(const struct stat *file)
{
	struct input **known;
	bool found;

	pthread_mutex_lock(&inputs_lock);
	known = tfind(&(struct input){ file->st_dev, file->st_ino }, &inputs, by_identity);
	found = known && leads_to((*known)->path, file);
	pthread_mutex_unlock(&inputs_lock);
	return found;
}

/* Takes `path`, which replaces that of any deleted input with the same inode. */
static void add_input(const struct stat *file, char *path)
{
	struct input *input = xcalloc(1, sizeof(*input)), **known;

	*input = (struct input){ file->st_dev, file->st_ino };
	pthread_mutex_lock(&inputs_lock);
	known = must(tsearch(input, &inputs, by_identity));
	if (*known != input)
		free(input);
	free((*known)->path);
	(*known)->path = path;
	pthread_mutex_unlock(&inputs_lock);
}

void outfile_protect(const char *path)
{
	int before = errno;
	struct stat file;
	char *whole;

	if (!stat(path, &file) && S_ISREG(file.st_mode) && !is_input(&file) &&
	    (whole = realpath(path, NULL)))
		add_input(&file, whole);
	errno = before;
}

void outfile_protect_tree(const char *path)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL, NULL);

	for (FTSENT *found; walk && (found = fts_read(walk));)
		outfile_protect(found->fts_path);
	if (walk)
		fts_close(walk);
}

/* The descriptor that `-` or a name in /dev/fd stands for, or -1. */
static int descriptor_named(const char *path)
{
	const char *name = base_name(path);
	char *folder __free(free) = xasprintf("%.*s.", (int)(name - path), path), *end;
	long number = strtol(name, &end, 10);
	bool named = end != name && !*end && number <= INT_MAX && same_file(folder, "/dev/fd");

	if (!strcmp(path, "-"))
		return STDOUT_FILENO;
	return named ? number : -1;
}

/* Where a chain of links ends, even if nothing is there yet. /dev/stdout ends at its descriptor. */
static char *follow_links(const char *path)
{
	char *at = xstrdup(path), target[PATH_MAX];

	for (int i = 0; i < MAX_LINKS && descriptor_named(at) < 0; i++) {
		ssize_t length = readlink(at, target, sizeof(target));
		char *next;

		if (length <= 0)
			break;
		next = xasprintf("%.*s%.*s", *target == '/' ? 0 : (int)(base_name(at) - at), at,
				 (int)length, target);
		free(at);
		at = next;
	}
	return at;
}

int outfile_descriptor(const char *path)
{
	char *target __free(free) = follow_links(path);

	return descriptor_named(target);
}

static int check_replaceable(const char *path, char *why)
{
	int descriptor = outfile_descriptor(path);
	struct stat old;

	if (descriptor >= 0 ? fstat(descriptor, &old) : stat(path, &old))
		return errno == ENOENT ? 0 : cannot_write(path, errno, why);
	if (S_ISDIR(old.st_mode))
		return cannot_write(path, EISDIR, why);
	if (!S_ISREG(old.st_mode))
		return 0;
	if (is_input(&old) || leads_to("/proc/self/exe", &old) ||
	    (descriptor < 0 && leads_to("/dev/stdin", &old)))
		return explain(why, -EEXIST,
			       "cannot write %s: this command reads or runs that file", path);
	/* Renaming over a file asks nothing of its mode, and root may write to any. */
	if (descriptor < 0 && (!(old.st_mode & 0222) || access(path, W_OK)))
		return explain(why, -EACCES, "cannot write %s: it is read-only", path);
	return 0;
}

static char *temporary_name(const char *target)
{
	return xasprintf("%s.%d.part", target, (int)getpid());
}

int outfile_check(const char *path, char *why)
{
	char *target __free(free) = follow_links(path);
	char *temporary __free(free) = temporary_name(target);

	for (struct outfile *file = unfinished; file; file = file->next)
		if (same_file(temporary, file->temporary))
			return explain(why, -EBUSY, "cannot write %s: another output goes there",
				       path);
	return check_replaceable(path, why);
}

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

/* Removes the temporary file too, unless it has been renamed. */
static void forget(struct outfile *file)
{
	if (file->temporary)
		unlink(file->temporary);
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

	file->temporary = temporary_name(file->path);
	watch(file);
	unlink(file->temporary);
	stream = fopen(file->temporary, "wxe");
	if (stream && old)
		fchmod(fileno(stream), old->st_mode & 0777);
	return stream;
}

/* A copy shares the descriptor's offset and O_APPEND, which opening its name again would lose. */
static FILE *open_descriptor(int descriptor)
{
	FILE *stream;
	int copy;

	if (descriptor == STDOUT_FILENO)
		return stdout;
	copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
	if (copy < 0)
		return NULL;
	stream = fdopen(copy, "w");
	if (!stream)
		close(copy);
	return stream;
}

int outfile_open(struct outfile *file, const char *path, char *why)
{
	int error = outfile_check(path, why), descriptor;
	struct stat old;

	*file = (struct outfile){ 0 };
	if (error)
		return error;
	file->path = follow_links(path);
	descriptor = descriptor_named(file->path);
	if (descriptor >= 0)
		file->stream = open_descriptor(descriptor);
	else if (stat(path, &old))
		file->stream = open_temporary(file, NULL);
	else if (S_ISREG(old.st_mode))
		file->stream = open_temporary(file, &old);
	else
		file->stream = fopen(path, "we");
	if (file->stream)
		return 0;
	error = errno;
	forget(file);
	return cannot_write(path, error, why);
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

	if (error)
		error = cannot_write(file->path, error, why);
	else if (file->temporary)
		error = check_replaceable(file->path, why); /* it may have been read since */
	if (!error && file->temporary && rename(file->temporary, file->path))
		error = cannot_write(file->path, errno, why);
	forget(file);
	return error;
}

void outfile_abandon(struct outfile *file)
{
	if (file->stream)
		finish(file);
	forget(file);
}
