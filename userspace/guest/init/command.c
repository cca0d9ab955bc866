// SPDX-License-Identifier: GPL-2.0
/* Runs the command, gives it the host's input, and waits for it to end. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/init/init.h"

#define HEARTBEAT_MS 2000

/* For each of the three streams, our end and the command's. Terminals share one pty. */
static int ours[3], theirs[3], terminal = -1;

static void open_streams(const struct request *request)
{
	struct termios modes;
	int slave = -1;

	if (request->flags & (START_TERMINAL(1) | START_TERMINAL(2))) {
		if (openpty(&terminal, &slave, NULL, NULL, &request->window))
			die("openpty");
		/* Unless it is raw for our sake, the host's terminal adds carriage returns. */
		if (!(request->flags & START_TERMINAL(0)) && !tcgetattr(slave, &modes)) {
			modes.c_oflag &= ~OPOST;
			tcsetattr(slave, TCSANOW, &modes);
		}
	}
	for (int fd = 0; fd < 3; fd++) {
		int ends[2] = { terminal, slave };
		bool piped = !(request->flags & START_TERMINAL(fd)), swap = piped && !fd;

		if (piped && pipe(ends))
			die("pipe");
		ours[fd] = ends[swap];
		theirs[fd] = ends[!swap];
	}
}

static int prepare_command(void *unused)
{
	sigset_t none;

	setsid();
	if (ours[0] == terminal)
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	umask(022);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	return 0;
}

/* Says so on the command's standard error, and returns the status. */
static int report_failed_start(const char *name, int error)
{
	if (error == -ENOENT)
		dprintf(theirs[2], "alloclab: the guest has no %s; bring it with --put\n", name);
	else
		dprintf(theirs[2], "alloclab: %s: %s\n", name, strerror(-error));
	finish_output();
	return shell_status(error);
}

/* A thread of its own, so that a command that does not read cannot hold up its output. */
static void *relay_input(void *unused)
{
	static struct frame frame;

	for (;;) {
		receive(&frame);
		if (frame.header.type == FRAME_WINDOW)
			ioctl(terminal, TIOCSWINSZ, frame.data);
		else if (frame.header.length)
			write_fully(ours[0], frame.data, frame.header.length);
		else if (ours[0] != terminal)
			close(ours[0]);
	}
	return NULL;
}

/* Init inherits every orphan. Returns the command's status if it has ended, or else -1. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo notice;
	int status, result = -1;
	pid_t ended;

	if (read(signals, &notice, sizeof(notice)) < 0)
		return -1;
	while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
		if (ended == command)
			result = shell_status(status);
	return result;
}

static int await_exit(pid_t command, int signals, int heartbeat_ms)
{
	struct pollfd watched = { .fd = signals, .events = POLLIN };
	int status = -1;

	while (status < 0) {
		if (poll(&watched, 1, heartbeat_ms) > 0)
			status = reap(signals, command);
		send_heartbeat();
	}
	/* What the command left running could write for ever. */
	kill(-1, SIGKILL);
	finish_output();
	return status;
}

int run_command(const struct request *request)
{
	pthread_t input;
	sigset_t blocked;
	pid_t command;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	open_streams(request);
	start_output(ours[1], ours[2]);
	command = child_start(&(struct child){ .streams = theirs,
					       .close_others = true,
					       .prepare = prepare_command,
					       .argv = words_of(&request->arguments) });
	if (command < 0)
		return report_failed_start(request->arguments.items[0], command);
	/* We keep the pty's other end, or reading ours would fail once the command closed it. */
	for (int fd = 0; fd < 3; fd++)
		if (ours[fd] != terminal)
			close(theirs[fd]);
	if (pthread_create(&input, NULL, relay_input, NULL))
		die("pthread_create");
	/* The heartbeat must get through on a busy CPU. */
	if (sched_setscheduler(0, SCHED_FIFO, &RELAY_PRIORITY))
		die("sched_setscheduler");
	return await_exit(command, signalfd(-1, &blocked, 0),
			  request->flags & START_HEARTBEAT ? HEARTBEAT_MS : -1);
}
