// SPDX-License-Identifier: GPL-2.0
/* Sorts the spool's chunks into logs, and joins the logs by the tickets of their execs. */
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "input/record/processes.h"

/* A daemon never ends, and must not keep `record` from ending. */
#define GRACE_MS     2000
#define MAX_DELAY_MS 128

/* Where things are in the two vectors, each plus one. */
struct index {
	struct map logs;  /* by id */
	struct map execs; /* by ticket */
};

/* An orphan that nobody reaps still has its pid, but its pidfd says that it has ended. */
static bool is_running(pid_t pid)
{
	struct pollfd ending = { .events = POLLIN };
	bool running;

	if (pid <= 0 || (kill(pid, 0) && errno == ESRCH))
		return false;
	ending.fd = syscall(SYS_pidfd_open, pid, 0);
	running = poll(&ending, 1, 0) <= 0;
	if (ending.fd >= 0)
		close(ending.fd);
	return running;
}

static size_t look_up(const struct map *map, u64 key)
{
	const size_t *place = key == U64_MAX ? NULL : map_find(map, key);

	return place ? *place : 0;
}

static void add_exec(struct processes *processes, struct index *index, u64 ticket, struct exec exec)
{
	*vector_push(&processes->execs) = exec;
	*(size_t *)xmap_insert(&index->execs, ticket) = processes->execs.count;
}

static void add_log(struct processes *processes, struct index *index, const struct chunk *chunk)
{
	struct chunk *first = xcalloc(1, sizeof(*first));

	*first = *chunk;
	first->program[SPOOL_NAME_BYTES] = '\0';
	*vector_push(&processes->logs) =
		(struct log){ first, .open = !first->ended && is_running(first->pid) };
	*(size_t *)xmap_insert(&index->logs, chunk->offset) = processes->logs.count;
}

static void add_chunk(struct processes *processes, struct index *index, const struct chunk *chunk)
{
	size_t place;

	if (chunk->kind == CHUNK_FIRST)
		add_log(processes, index, chunk);
	if (chunk->kind == CHUNK_EXEC) {
		add_exec(processes, index, chunk->ticket,
			 (struct exec){ must(strndup(chunk->text, chunk->used)), chunk->pid,
					chunk->gaps, chunk->log });
	} else if (chunk->kind == CHUNK_EXEC_FAILED) {
		if ((place = look_up(&index->execs, chunk->ticket)))
			processes->execs.items[place - 1].failed = true;
	} else if ((place = look_up(&index->logs, chunk->log))) {
		struct log *log = &processes->logs.items[place - 1];

		*vector_push(&log->spans) =
			(struct span){ chunk->offset + offsetof(struct chunk, text), chunk->used };
		log->requests += chunk->requests;
	}
}

/* A process may be killed before it has filled a chunk in, or may scribble on one. */
static bool is_valid(const struct chunk *chunk, u64 offset, size_t page)
{
	return chunk->kind != CHUNK_UNUSED && chunk->offset == offset && chunk->ticket != U64_MAX &&
	       chunk->size >= page &&
	       chunk->size <= (chunk->kind == CHUNK_MORE ? SPOOL_LARGEST_CHUNK : page) &&
	       chunk->used <= chunk->size - sizeof(*chunk);
}

static void join_logs(struct processes *processes, const struct index *index)
{
	for (size_t i = 0; i < processes->execs.count; i++) {
		size_t place = look_up(&index->logs, processes->execs.items[i].log_id);

		processes->execs.items[i].by = place ? &processes->logs.items[place - 1] : NULL;
	}
	for (size_t i = 0; i < processes->logs.count; i++) {
		struct log *log = &processes->logs.items[i];
		size_t place = look_up(&index->execs, log->first->ticket);
		struct exec *exec = place ? &processes->execs.items[place - 1] : NULL;

		/* A program that was missed hands its ticket down to its children. */
		if (!exec || exec->entered || (exec->pid && exec->pid != log->first->pid))
			continue;
		exec->entered = log;
		if (exec->by && exec->by < log && exec->by->first->pid == exec->pid) {
			exec->by->open = false;
			exec->by->next = log;
			log->previous = exec->by;
		}
	}
}

static void scan(struct processes *processes, const struct launch *launch, const char *command,
		 pid_t pid)
{
	struct index index = { MAP_OF(size_t), MAP_OF(size_t) };
	size_t page = getpagesize();
	struct chunk *chunk __free(free) = xcalloc(1, page);
	u64 end = launch->header->next;

	processes_destroy(processes);
	add_exec(processes, &index, COMMAND_TICKET, (struct exec){ xstrdup(command), pid });
	for (u64 offset = page; offset < end && pread(launch->file, chunk, page, offset) > 0;) {
		bool valid = is_valid(chunk, offset, page);

		if (valid)
			add_chunk(processes, &index, chunk);
		offset += valid ? chunk->size : page;
	}
	join_logs(processes, &index);
	map_destroy(&index.logs);
	map_destroy(&index.execs);
}

/* `early` also counts a process that is exiting, and a shell that may be starting. */
static bool any_running(const struct processes *processes, bool early)
{
	for (size_t i = 0; i < processes->logs.count; i++) {
		const struct log *log = &processes->logs.items[i];

		if (early ? is_running(log->first->pid) : log->open)
			return true;
	}
	for (size_t i = 0; i < processes->execs.count; i++) {
		const struct exec *exec = &processes->execs.items[i];

		if (!exec->entered && !exec->failed && (exec->pid ? is_running(exec->pid) : early))
			return true;
	}
	return false;
}

void processes_collect(struct processes *processes, const struct launch *launch,
		       const char *command, pid_t pid, bool wait)
{
	volatile struct spool_header *header = launch->header;
	sigset_t interruptions, before;

	sigemptyset(&interruptions);
	sigaddset(&interruptions, SIGINT);
	sigaddset(&interruptions, SIGTERM);
	sigaddset(&interruptions, SIGHUP);
	sigprocmask(SIG_BLOCK, &interruptions, &before);
	for (long waited = 0, delay = 1; !header->full && (wait || waited < GRACE_MS);) {
		struct timespec timeout = { .tv_nsec = delay * 1000000 };
		bool early = waited < GRACE_MS;
		u64 end = header->next;

		/* In this order: a process may start another and end, between any two steps. */
		scan(processes, launch, command, pid);
		if (!any_running(processes, early) && !(early && header->forking) &&
		    end == header->next)
			break;
		if (sigtimedwait(&interruptions, NULL, &timeout) > 0)
			break;
		waited += delay;
		delay = min_t(long, 2 * delay, MAX_DELAY_MS);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	/* Again, for those that were still writing during the last scan. */
	scan(processes, launch, command, pid);
}

void processes_destroy(struct processes *processes)
{
	for (size_t i = 0; i < processes->logs.count; i++) {
		free(processes->logs.items[i].first);
		free(processes->logs.items[i].spans.items);
		words_free(&processes->logs.items[i].gaps);
	}
	for (size_t i = 0; i < processes->execs.count; i++)
		free(processes->execs.items[i].path);
	free(processes->logs.items);
	free(processes->execs.items);
	*processes = (struct processes){ 0 };
}
