// SPDX-License-Identifier: GPL-2.0
/* Starts the workers and waits for them. */
#include <signal.h>
#include <sys/wait.h>

#include "course/grade/pool.h"
#include "util/child.h"

static const int stop_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
static volatile sig_atomic_t caught;

struct worker {
	const struct pool *pool;
	size_t task;
	pid_t pid;
};

static void note_signal(int number)
{
	caught = number;
}

/* With no SA_RESTART, so that the signal ends a wait. One that nohup ignores stays ignored. */
static void set_handlers(void (*handler)(int))
{
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		struct sigaction action = { .sa_handler = handler }, old;

		if (!sigaction(stop_signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &action, NULL);
	}
}

void pool_catch_signals(void)
{
	set_handlers(note_signal);
}

int pool_interrupted(void)
{
	return caught;
}

static int work(void *arg)
{
	const struct worker *worker = arg;

	set_handlers(SIG_DFL);
	return caught ? 1 : worker->pool->work(worker->task, worker->pool->arg);
}

static int start(struct worker *worker, char *why)
{
	/* Or the worker would print again what we have buffered. */
	fflush(NULL);
	worker->pid = child_start(&(struct child){ .run = work, .arg = worker });
	if (worker->pid < 0)
		return explain(why, -EAGAIN, "cannot start a process: %s", strerror(-worker->pid));
	return 0;
}

int pool_run(const struct pool *pool, const size_t *tasks, size_t count, char *why)
{
	struct worker *workers __free(free) = xcalloc(pool->workers, sizeof(*workers));
	size_t started = 0, running = 0;
	int error = 0, status;

	while (!caught && !error && (started < count || running)) {
		pid_t pid;

		if (started < count && running < pool->workers) {
			workers[running] = (struct worker){ pool, tasks[started++] };
			error = start(&workers[running], why);
			running += !error;
			continue;
		}
		pid = wait(&status);
		if (pid < 0 && errno != EINTR)
			error = explain(why, -ECHILD, "cannot wait for a process: %s",
					strerror(errno));
		for (size_t i = 0; i < running; i++) {
			if (workers[i].pid != pid)
				continue;
			if (!caught && !pool->done(workers[i].task, status, pool->arg))
				count = started;
			workers[i] = workers[--running];
		}
	}
	while (running--)
		child_stop(workers[running].pid, SIGTERM);
	return caught ? explain(why, -EINTR, "interrupted; the same command goes on from here") :
			error;
}
