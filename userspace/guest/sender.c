// SPDX-License-Identifier: GPL-2.0
/*
 * The thread that writes to the guest: the request, then standard input. It may block for as long
 * as the guest does not read, while the caller's thread keeps watch.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "guest/guest.h"

#define WINDOW_CHECK_MS 200
#define ESCAPE_KEY	'\x1d' /* Ctrl-], as in telnet */

static int send_window(const struct guest *guest, struct winsize *known)
{
	struct winsize window;

	if (!guest->terminals ||
	    ioctl(guest->terminals & START_TERMINAL(1) ? 1 : 2, TIOCGWINSZ, &window) ||
	    (window.ws_row == known->ws_row && window.ws_col == known->ws_col))
		return 0;
	*known = window;
	return channel_send(guest->channel, FRAME_WINDOW, 0, &window, sizeof(window));
}

static int open_input(const char *input)
{
	if (input && strcmp(input, "-") != 0)
		return open(input, O_RDONLY | O_CLOEXEC);
	/* A background job that read its terminal would be stopped. */
	if (!input || (isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp()))
		return open("/dev/null", O_RDONLY | O_CLOEXEC);
	return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
}

static void relay_input(struct sender *sender, struct winsize *window)
{
	const struct guest *guest = sender->guest;
	int error = 0, input __free(close) = open_input(guest->options->input);
	struct pollfd watched[] = { { .fd = sender->wake[0] }, { .fd = input, .events = POLLIN } };

	while (!error && poll(watched, 2, guest->terminals ? WINDOW_CHECK_MS : -1) >= 0 &&
	       !watched[0].revents) {
		char data[CHANNEL_MAX_DATA];
		ssize_t length;

		error = send_window(guest, window);
		if (!watched[1].revents)
			continue;
		length = read(input, data, sizeof(data));
		if (length <= 0) {
			watched[1].fd = -1;
			length = 0;
		}
		/* In raw mode, Ctrl-C belongs to the guest, which may be past hearing it. */
		if (guest->terminals & START_TERMINAL(0) && memchr(data, ESCAPE_KEY, length))
			kill(getpid(), SIGINT);
		error = channel_send(guest->channel, FRAME_STREAM, 0, data, length);
	}
}

static void *send_everything(void *argument)
{
	struct sender *sender = argument;
	struct guest *guest = sender->guest;
	/* A heartbeat would disturb a count of instructions, and a debugger stops it. */
	bool heartbeat = !guest->options->icount && !guest->options->gdb;
	struct winsize window = { 0 };
	char released;

	sender->error = send_request(guest, sender->why);
	if (sender->error) {
		/* With no reason given, it was the guest that failed, as the listener will hear. */
		if (sender->why[0])
			shutdown(guest->channel, SHUT_RDWR);
		return NULL;
	}
	send_window(guest, &window);
	channel_send(guest->channel, FRAME_START,
		     guest->terminals | (heartbeat ? START_HEARTBEAT : 0), NULL, 0);
	if (read(sender->wake[0], &released, 1) == 1 &&
	    !channel_send(guest->channel, FRAME_RUN, 0, NULL, 0))
		relay_input(sender, &window);
	return NULL;
}

int sender_start(struct sender *sender, struct guest *guest)
{
	sigset_t all, before;
	int error;

	*sender = (struct sender){ .guest = guest };
	if (pipe2(sender->wake, O_CLOEXEC))
		return explain(guest->why, -EIO, "pipe: %s", strerror(errno));
	/* Signals are for the caller, and a dead guest must give EPIPE, not SIGPIPE. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&sender->thread, NULL, send_everything, sender);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		return 0;
	close(sender->wake[0]);
	close(sender->wake[1]);
	return explain(guest->why, -error, "cannot start a thread: %s", strerror(error));
}

void sender_release(struct sender *sender)
{
	write_fully(sender->wake[1], "", 1);
}

int sender_stop(struct sender *sender)
{
	shutdown(sender->guest->channel, SHUT_RDWR);
	close(sender->wake[1]);
	pthread_join(sender->thread, NULL);
	close(sender->wake[0]);
	return sender->why[0] ? explain(sender->guest->why, sender->error, "%s", sender->why) : 0;
}
