// SPDX-License-Identifier: GPL-2.0
/* Forks the workers and waits for them. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "course/grade/pool.h"
#include "util/memory.h"

static const int stop_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
static volatile sig_atomic_t caught;

struct worker {
	pid_t pid;
	size_t task;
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

static pid_t start(const struct pool *pool, size_t task)
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (pid == 0) {
		set_handlers(SIG_DFL);
		_exit(caught ? 1 : pool->work(task, pool->arg));
	}
	return pid;
}

int pool_run(const struct pool *pool, const size_t *tasks, size_t count, char *why)
{
	struct worker *workers = xcalloc(pool->workers, sizeof(*workers));
	size_t started = 0, running = 0;
	int error = 0, status;

	while (!caught && !error && (started < count || running)) {
		pid_t pid;

		if (started < count && running < pool->workers) {
			pid = start(pool, tasks[started]);
			if (pid > 0)
				workers[running++] = (struct worker){ pid, tasks[started++] };
			else
				error = explain(why, -EAGAIN, "cannot start a process: %s",
						strerror(errno));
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
	while (running--) {
		kill(workers[running].pid, SIGTERM);
		while (waitpid(workers[running].pid, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	free(workers);
	return caught ? explain(why, -EINTR, "interrupted; the same command goes on from here") :
			error;
}
