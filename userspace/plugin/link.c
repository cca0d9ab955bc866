// SPDX-License-Identifier: GPL-2.0
/* One runner process, and the buffered socket to it. */
#include "plugin/link.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int link_open(struct link *link, const struct build *build, const char *log, u64 memory, char *why)
{
	struct timeval patience = { .tv_sec = SANDBOX_SECONDS / 4 };
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return explain(why, -EIO, "cannot make a socket pair: %s", strerror(errno));
	pid = sandbox_start(&build->sandbox, BUILD_RUNNER, ends[1], log, memory, why);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return pid;
	}
	link->pid = pid;
	link->socket = ends[0];
	setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (build->sandbox.confined)
		link_order(link, ORDER_SEAL);
	return 0;
}

static int stop(struct link *link)
{
	int status = sandbox_stop(link->pid);

	close(link->socket);
	link->pid = 0;
	return status;
}

void link_close(struct link *link)
{
	if (link->pid)
		stop(link);
	free(link->out.items);
}

void link_send(struct link *link, const void *bytes, size_t size)
{
	vector_reserve(&link->out, link->out.count + size);
	memcpy(link->out.items + link->out.count, bytes, size);
	link->out.count += size;
}

/* Takes the result of send() or recv(). */
static bool went_on(struct link *link, ssize_t moved)
{
	link->timed_out = moved < 0 && errno == EAGAIN;
	return moved > 0 || (moved < 0 && errno == EINTR);
}

static bool exchange(struct link *link)
{
	ssize_t moved;

	for (size_t at = 0; at != link->out.count; at += moved > 0 ? moved : 0) {
		moved = send(link->socket, link->out.items + at, link->out.count - at,
			     MSG_NOSIGNAL);
		if (!went_on(link, moved))
			return false;
	}
	link->out.count = 0;
	moved = recv(link->socket, link->in, sizeof(link->in), 0);
	link->in_at = 0;
	link->in_end = moved > 0 ? moved : 0;
	return went_on(link, moved);
}

bool link_receive(struct link *link, void *bytes, size_t size)
{
	for (size_t got = 0; got < size;) {
		size_t part = min(size - got, link->in_end - link->in_at);

		memcpy((char *)bytes + got, link->in + link->in_at, part);
		link->in_at += part;
		got += part;
		if (got < size && !exchange(link))
			return false;
	}
	return true;
}

void link_blame(struct link *link, struct plugin_memory *memory)
{
	int status = stop(link), number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (link->timed_out || number == SIGALRM || number == SIGXCPU || number == SIGKILL)
		plugin_fail(memory, "timeout", "passed the time limit");
	else if (number)
		plugin_fail(memory, "crash", "died: %s", strsignal(number));
	else
		plugin_fail(memory, "crash", "was stopped by a sanitizer, or exited");
}

/* The runner's own load() is at distance 0, so none of the student's functions is called. */
int link_probe(const struct build *build, char *why)
{
	struct link *link = xcalloc(1, sizeof(*link));
	int error = link_open(link, build, "probe.log", 0, why);
	struct report report;

	link_order(link, ORDER_CALL);
	if (!error && !link_receive(link, &report, sizeof(report))) {
		char *log = sandbox_read(&build->sandbox, "probe.log", ALLOCLAB_MESSAGE_MAX);

		error = explain(why, -EIO, "the runner does not start: %s", log);
		free(log);
	}
	link_close(link);
	free(link);
	return error;
}
