// SPDX-License-Identifier: GPL-2.0
/* One runner process, and the buffered socket to it. */
#include "plugin/connection.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int connection_open(struct connection *connection, const struct build *build, const char *log,
		    u64 memory, char *why)
{
	struct timeval timeout = { .tv_sec = SANDBOX_SECONDS / 4 };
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
	connection->pid = pid;
	connection->socket = ends[0];
	setsockopt(connection->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(connection->socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (build->sandbox.confined)
		connection_command(connection, COMMAND_SEAL);
	return 0;
}

static int stop(struct connection *connection)
{
	int status = sandbox_stop(connection->pid);

	close(connection->socket);
	connection->pid = 0;
	return status;
}

void connection_close(struct connection *connection)
{
	if (connection->pid)
		stop(connection);
	free(connection->out.items);
}

void connection_send(struct connection *connection, const void *bytes, size_t size)
{
	vector_reserve(&connection->out, connection->out.count + size);
	memcpy(connection->out.items + connection->out.count, bytes, size);
	connection->out.count += size;
}

/* Takes the result of send() or recv(). */
static bool can_continue(struct connection *connection, ssize_t moved)
{
	connection->timed_out = moved < 0 && errno == EAGAIN;
	return moved > 0 || (moved < 0 && errno == EINTR);
}

static bool exchange(struct connection *connection)
{
	ssize_t moved;

	for (size_t at = 0; at != connection->out.count; at += moved > 0 ? moved : 0) {
		moved = send(connection->socket, connection->out.items + at,
			     connection->out.count - at, MSG_NOSIGNAL);
		if (!can_continue(connection, moved))
			return false;
	}
	connection->out.count = 0;
	moved = recv(connection->socket, connection->in, sizeof(connection->in), 0);
	connection->in_at = 0;
	connection->in_end = moved > 0 ? moved : 0;
	return can_continue(connection, moved);
}

bool connection_receive(struct connection *connection, void *bytes, size_t size)
{
	for (size_t got = 0; got < size;) {
		size_t part = min(size - got, connection->in_end - connection->in_at);

		memcpy((char *)bytes + got, connection->in + connection->in_at, part);
		connection->in_at += part;
		got += part;
		if (got < size && !exchange(connection))
			return false;
	}
	return true;
}

void connection_fail(struct connection *connection, struct plugin_memory *memory)
{
	int status = stop(connection), number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (connection->timed_out || number == SIGALRM || number == SIGXCPU || number == SIGKILL)
		plugin_fail(memory, SYMPTOM_TIMEOUT, "passed the time limit");
	else if (number)
		plugin_fail(memory, SYMPTOM_CRASH, "died: %s", strsignal(number));
	else
		plugin_fail(memory, SYMPTOM_CRASH, "was stopped by a sanitizer, or exited");
}

/* The runner's own load() is at distance 0, so none of the student's functions is called. */
int connection_probe(const struct build *build, char *why)
{
	struct connection connection = { 0 };
	int error = connection_open(&connection, build, "probe.log", 0, why);
	struct wire_report report;

	connection_command(&connection, COMMAND_CALL);
	if (!error && !connection_receive(&connection, &report, sizeof(report))) {
		char *log __free(free) =
			sandbox_read(&build->sandbox, "probe.log", ALLOCLAB_MESSAGE_MAX);

		error = explain(why, -EIO, "the runner does not start: %s", log);
	}
	connection_close(&connection);
	return error;
}
