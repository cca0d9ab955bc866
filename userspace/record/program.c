// SPDX-License-Identifier: GPL-2.0
/* Runs a program with the recorder preloaded, then turns each process's spool file into a trace. */
#include <dirent.h>
#include <unistd.h>

#include "record/record.h"
#include "record/spool.h"
#include "record/writer.h"
#include "util/child.h"
#include "util/memory.h"
#include "util/numeral.h"
#include "util/paths.h"
#include "util/scratch.h"
#include "util/strings.h"

#define LIBRARY "record.so"

struct session {
	const char *output;
	struct scratch spool;
	struct writer first; /* the command's own trace */
	pid_t pid;
	bool children;
	bool incomplete;
};

struct tally {
	u64 requests;
	char program[256];
};

/* The loader splits LD_PRELOAD at spaces and colons, so it gets a link with a plainer path. */
static int prepare(struct session *session, char *why)
{
	char *library = project_path("build/" LIBRARY);
	char *link = xasprintf("%s/" LIBRARY, session->spool.folder);
	const char *others = getenv("LD_PRELOAD");
	char *preload = xasprintf("%s%s%s", strpbrk(library, " :") ? link : library,
				  others ? ":" : "", others ?: "");
	int error = 0;

	if (access(library, R_OK))
		error = explain(why, -ENOENT,
				"%s is missing; it is built on Linux with glibc 2.35 or later",
				library);
	else if (symlink(library, link) || setenv("LD_PRELOAD", preload, 1) ||
		 setenv(SPOOL_VARIABLE, session->spool.folder, 1))
		error = explain(why, -EIO, "%s: %s", session->spool.folder, strerror(errno));
	free(preload);
	free(link);
	free(library);
	return error;
}

static int copy_spool(struct session *session, const char *pid, struct writer *writer,
		      struct tally *tally, char *why)
{
	char *path = xasprintf("%s/%s", session->spool.folder, pid);
	struct lines *lines = NULL;
	struct line line;
	int result = lines_open(path, &lines, why);

	while (result >= 0 && (result = lines_next(lines, &line, why)) > 0) {
		/* The process was killed as it wrote this. */
		if (line.cut)
			continue;
		if (starts_with(line.text, SPOOL_PROGRAM))
			snprintf(tally->program, sizeof(tally->program), "%s",
				 line.text + strlen(SPOOL_PROGRAM));
		session->incomplete |= !strcmp(line.text, SPOOL_STOPPED);
		tally->requests += line.text[0] != '=' && !strstr(line.text, "< 0x");
		writer_add(writer, &line);
	}
	lines_close(lines);
	free(path);
	return result;
}

static void announce(const char *path, const struct tally *tally)
{
	fprintf(stderr, "alloclab: %s: %s request%s by %s\n", path, COUNT(tally->requests),
		PLURAL(tally->requests), tally->program);
}

static int save_child(struct session *session, const char *pid, char *why)
{
	char *path = xasprintf("%s.%s", session->output, pid);
	struct tally tally = { 0 };
	struct writer writer;
	int error = writer_open(&writer, path, session->output, why);

	if (!error) {
		error = copy_spool(session, pid, &writer, &tally, why);
		if (!error && !tally.requests)
			writer_close(&writer, -ENODATA, why);
		else
			error = writer_close(&writer, error, why);
	}
	if (!error && tally.requests) {
		announce(path, &tally);
		session->children = true;
	}
	free(path);
	return error;
}

static int is_spool(const struct dirent *entry)
{
	return isdigit((u8)entry->d_name[0]);
}

/* Saves every trace, and closes the first. */
static int save_all(struct session *session, const char *program, char *why)
{
	/* A device or a pipe has no room beside it for more files. */
	bool has_room = session->first.file.temporary;
	struct dirent **entries = NULL;
	int count = scandir(session->spool.folder, &entries, is_spool, alphasort), error = 0;
	struct tally tally = { 0 };
	bool entered = false;

	for (int i = 0; i < count; i++) {
		const char *pid = entries[i]->d_name;

		if (!error && strtol(pid, NULL, 10) == session->pid) {
			entered = true;
			error = copy_spool(session, pid, &session->first, &tally, why);
		} else if (!error && has_room) {
			error = save_child(session, pid, why);
		}
		free(entries[i]);
	}
	free(entries);
	if (!error && !entered)
		error = explain(why, -ENOEXEC,
				"nothing was recorded of %s: a program that is statically linked, "
				"set-user-ID or built for another ABI cannot be entered",
				program);
	error = writer_close(&session->first, error, why);
	if (!error && (session->children || isatty(STDERR_FILENO)))
		announce(session->output, &tally);
	if (!error && session->incomplete)
		error = explain(why, -ENOSPC,
				"a trace ends early, as its process could write no more to %s",
				session->spool.folder);
	return error;
}

int record_program(const char *output, char *const *command, int *status, char *why)
{
	struct session session = { .output = output };
	int error = writer_open(&session.first, output, output, why);

	if (error)
		return error;
	error = scratch_open(&session.spool, NULL, why) ?: prepare(&session, why);
	error = error ?: child_run(command, STDOUT_FILENO, &session.pid, status, why);
	error = error ? writer_close(&session.first, error, why) :
			save_all(&session, command[0], why);
	scratch_close(&session.spool);
	return error;
}
