// SPDX-License-Identifier: GPL-2.0
/* Runs a program with the recorder preloaded, then turns each process's logs into a trace. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/record/inputs.h"
#include "input/record/gaps.h"
#include "input/record/record.h"
#include "input/record/writer.h"
#include "input/read/mtrace.h"
#include "util/numeral.h"

struct job {
	const char *output;
	struct writer writer; /* of the command's own trace */
	words_t gaps;	      /* its own, and those of children that have no trace */
	struct launch launch;
	struct processes processes;
	struct map traces; /* how many children with each pid have one */
	char *buffer;	   /* for a chunk's text, after a margin */
};

/* A process is its first log, which leads to the others. */
static u64 requests_of(const struct log *process)
{
	u64 requests = 0;

	for (const struct log *log = process; log; log = log->next)
		requests += log->requests;
	return requests;
}

static void gather_gaps(words_t *gaps, const struct log *process)
{
	for (const struct log *log = process; log; log = log->next) {
		gaps_of_log(gaps, log);
		for_each_word(gap, log->gaps.items)
			gaps_add(gaps, "%s", *gap);
	}
}

static void write_mark(struct writer *writer, const char *name, const char *value)
{
	char *text __free(free) = xasprintf("= %s%s%s", name, *value ? " " : "", value);

	writer_add(writer, &(struct line){ text, strlen(text) });
}

static int copy_log(struct job *job, struct log *log, struct writer *writer, char *why)
{
	char *text = job->buffer + LINE_MARGIN;
	struct resident check = { log, MAP_OF(u64) };
	int error = 0;

	write_mark(writer, MARK_PROGRAM, log->first->program);
	for (size_t i = 0; !error && i < log->spans.count; i++) {
		struct span span = log->spans.items[i];

		if (pread(job->launch.file, text, span.size, span.offset) != span.size) {
			error = explain(why, -EIO, "cannot read the recording back from %s",
					job->launch.scratch.folder);
		} else if (span.size) {
			/* All the lines as one, whose last newline the writer supplies. */
			writer_add(writer, &(struct line){ text, span.size - 1 });
			resident_count(&check, text, text + span.size);
		}
	}
	resident_finish(&check, &log->gaps);
	return error;
}

/* Closes the writer. */
static int write_trace(struct job *job, struct log *process, struct writer *writer, words_t *gaps,
		       char *why)
{
	int error = 0;

	write_mark(writer, MARK_START, "");
	write_mark(writer, MARK_FORMAT, "2");
	for (struct log *log = process; log && !error; log = log->next) {
		if (log->previous) {
			write_mark(writer, MARK_EXEC, "");
			write_mark(writer, MARK_THREAD, "1");
		}
		error = copy_log(job, log, writer, why);
	}
	gather_gaps(gaps, process);
	for_each_word(gap, gaps->items)
		write_mark(writer, MARK_LACKS, *gap);
	write_mark(writer, MARK_END, "");
	return writer_close(writer, error, why);
}

static void announce(const char *path, const struct log *process)
{
	u64 requests = requests_of(process);

	while (process->next)
		process = process->next;
	fprintf(stderr, "alloclab: %s: %s request%s by %s\n", path, COUNT(requests),
		PLURAL(requests), process->first->program);
}

static void announce_gaps(const char *path, const words_t *gaps)
{
	for_each_word(gap, gaps->items)
		fprintf(stderr, "alloclab: %s is not whole: %s\n", path, *gap);
}

static int save_child(struct job *job, struct log *process, char *why)
{
	pid_t pid = process->first->pid;
	u32 turn = ++*(u32 *)xmap_insert(&job->traces, (u32)pid);
	char *path __free(free) = turn == 1 ? xasprintf("%s.%d", job->output, pid) :
					      xasprintf("%s.%d.%u", job->output, pid, turn);
	words_t gaps __free(words) = { 0 };
	struct writer writer;
	int error = writer_open(&writer, path, job->output, why);

	error = error ?: write_trace(job, process, &writer, &gaps, why);
	if (!error) {
		announce(path, process);
		announce_gaps(path, &gaps);
	}
	return error;
}

/* A device or a descriptor has no folder of the user's around it. */
static bool can_write_beside(const struct job *job)
{
	struct stat status;

	return job->writer.file.temporary ||
	       (!lstat(job->output, &status) && S_ISFIFO(status.st_mode));
}

/* One that cannot be saved does not cost the others their traces. Returns the last error. */
static int save_children(struct job *job, const struct log *command, char *why)
{
	bool can_write = can_write_beside(job);
	u64 unsaved = 0;
	int error = 0;

	for (size_t i = 0; i < job->processes.logs.count; i++) {
		struct log *process = &job->processes.logs.items[i];
		int result;

		if (process->previous || process == command)
			continue;
		if (!requests_of(process)) {
			gather_gaps(&job->gaps, process);
		} else if (!can_write) {
			unsaved++;
		} else if ((result = save_child(job, process, why))) {
			gaps_add(&job->gaps, "a child's trace was not saved: %s", why);
			error = result;
		}
	}
	if (unsaved)
		gaps_add(
			&job->gaps,
			"the trace%s of %s child process%s cannot be put beside %s; give -o a file",
			PLURAL(unsaved), COUNT(unsaved), unsaved == 1 ? "" : "es", job->output);
	return error;
}

static void review_execs(struct job *job)
{
	for (size_t i = 0; i < job->processes.execs.count; i++) {
		const struct exec *exec = &job->processes.execs.items[i];

		if (!exec->failed)
			protect_program(exec->path);
		gaps_of_exec(exec->by ? &exec->by->gaps : &job->gaps, exec);
	}
	if (job->launch.header->gaps)
		gaps_add(&job->gaps, "a process could not map a log: it had no address space left, "
				     "or ran under an emulator");
}

/* A killed process cannot note its last peak. If it ran alone, the kernel's figure serves. */
static void correct_resident(struct processes *processes)
{
	struct rusage usage;

	if (processes->logs.count == 1 && processes->execs.count == 1 &&
	    !getrusage(RUSAGE_CHILDREN, &usage))
		processes->logs.items[0].first->last_resident = (u64)usage.ru_maxrss << 10;
}

/* An empty trace that only explains itself is not worth the old file. */
static int check_entered(const struct exec *command, char *why)
{
	const struct log *log = command->entered;
	words_t gaps __free(words) = { 0 };

	gaps_of_exec(&gaps, command);
	if (log && !requests_of(log))
		gaps_of_log(&gaps, log);
	return gaps.count ? explain(why, -ENOEXEC, "%s", gaps.items[0]) : 0;
}

/* Closes the writer. */
static int save_all(struct job *job, char *why)
{
	struct log *command = job->processes.execs.items[0].entered;
	char cause[ALLOCLAB_MESSAGE_MAX];
	int error, children;

	correct_resident(&job->processes);
	review_execs(job);
	children = save_children(job, command, cause);
	error = check_entered(job->processes.execs.items, why);
	error = error ? writer_close(&job->writer, error, why) :
			write_trace(job, command, &job->writer, &job->gaps, why);
	if (error)
		return error;
	if (job->traces.count || isatty(STDERR_FILENO))
		announce(job->output, command);
	announce_gaps(job->output, &job->gaps);
	return children ? explain(why, children, "%s", cause) : 0;
}

int record_program(const char *output, char *const *command, bool wait, int *status, char *why)
{
	struct job job = { .output = output, .traces = MAP_OF(u32) };
	pid_t pid;
	int error = writer_open(&job.writer, output, output, why);

	if (error)
		return error;
	job.buffer = xcalloc(1, SPOOL_LARGEST_CHUNK + 2 * LINE_MARGIN);
	error = launch_open(&job.launch, why);
	error = error ?: launch_run(&job.launch, command, &pid, status, why);
	if (!error) {
		processes_collect(&job.processes, &job.launch, command[0], pid, wait);
		error = launch_check(&job.launch, why);
	}
	error = error ? writer_close(&job.writer, error, why) : save_all(&job, why);
	processes_destroy(&job.processes);
	launch_close(&job.launch);
	words_free(&job.gaps);
	map_destroy(&job.traces);
	free(job.buffer);
	return error;
}
