// SPDX-License-Identifier: GPL-2.0
/* Both ends of a trace's way from a guest to its host. */
#include <fcntl.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <unistd.h>

#include "input/record/record.h"
#include "input/record/kernel/relay.h"
#include "input/record/writer.h"
#include "util/memory.h"
#include "util/word_list.h"
#include "guest/vm.h"

/* The mark, and whether the command's standard error is to be its terminal. */
#define MARK_VARIABLE	  "ALLOCLAB_RELAY"
#define TERMINAL_VARIABLE "ALLOCLAB_RELAY_TERMINAL"

bool relay_open(struct relay *relay)
{
	const char *mark = getenv(MARK_VARIABLE);

	if (!mark)
		return false;
	*relay = (struct relay){ .fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) };
	snprintf(relay->mark, sizeof(relay->mark), "%s", mark);
	if (getenv(TERMINAL_VARIABLE))
		dup2(STDOUT_FILENO, STDERR_FILENO);
	unsetenv(MARK_VARIABLE);
	unsetenv(TERMINAL_VARIABLE);
	return true;
}

void relay_send(struct relay *relay, const char *lines, size_t length)
{
	struct iovec parts[] = { { relay->mark, RELAY_MARK_BYTES },
				 { (char *)lines, length },
				 { "", 1 } };

	if (!relay->error && writev(relay->fd, parts, ARRAY_SIZE(parts)) < 0)
		relay->error = errno;
}

int relay_close(struct relay *relay, int error, char *why)
{
	if (!error)
		relay_send(relay, "", 0);
	close(relay->fd);
	if (!error && relay->error)
		return explain(why, -EIO, "cannot send the trace: %s", strerror(relay->error));
	return error;
}

struct receiver {
	char mark[RELAY_MARK_BYTES + 1]; /* its first byte does not occur in it again */
	size_t matched;			 /* how much of it has come */
	char piece[RELAY_MAX];
	size_t length;
	bool complete;
	struct writer writer;
};

static void take_piece_byte(struct receiver *receiver, char byte)
{
	if (byte && receiver->length < sizeof(receiver->piece)) {
		receiver->piece[receiver->length++] = byte;
		return;
	}
	if (receiver->length)
		writer_add(&receiver->writer,
			   &(struct line){ receiver->piece, receiver->length - 1 });
	receiver->complete = !receiver->length;
	receiver->matched = receiver->length = 0;
}

/* Returns how many bytes turned out to be the command's, and puts them at `errors`. */
static size_t take_other_byte(struct receiver *receiver, char byte, char *errors)
{
	size_t count = receiver->matched;

	if (byte == receiver->mark[count]) {
		receiver->matched++;
		return 0;
	}
	memcpy(errors, receiver->mark, count);
	errors[count] = byte;
	receiver->matched = byte == receiver->mark[0];
	return count + !receiver->matched;
}

static ssize_t receive(void *cookie, const char *bytes, size_t size)
{
	struct receiver *receiver = cookie;
	char *errors __free(free) = xcalloc(size + RELAY_MARK_BYTES, 1);
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		if (receiver->matched == RELAY_MARK_BYTES)
			take_piece_byte(receiver, bytes[i]);
		else
			count += take_other_byte(receiver, bytes[i], errors + count);
	}
	fwrite(errors, 1, count, stderr);
	return size;
}

static int run_guest(struct receiver *receiver, const char *layer, char *const *command)
{
	FILE *stream __free(fclose) =
		must(fopencookie(receiver, "w", (cookie_io_functions_t){ .write = receive }));
	words_t arguments __free(words) = { 0 }, variables __free(words) = { 0 };
	u64 random = ktime_get_ns();

	getentropy(&random, sizeof(random));
	snprintf(receiver->mark, sizeof(receiver->mark), "\036%016llx", random);
	words_add(&variables, MARK_VARIABLE "=%s", receiver->mark);
	if (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
		words_add(&variables, TERMINAL_VARIABLE "=1");
	words_extend(&arguments, (const char *[]){ "record", "--kernel", layer, "-o", "/dev/stderr",
						   "--", NULL });
	words_extend(&arguments, (const char *const *)command);
	return vm_rerun(&(struct vm_options){ .environment = words_of(&variables), .err = stream },
			arguments.items);
}

int record_guest(const char *output, const char *layer, char *const *command)
{
	struct receiver receiver = { 0 };
	char why[ALLOCLAB_MESSAGE_MAX] = "";
	int status = 0, error = writer_open(&receiver.writer, output, output, why);

	if (!error) {
		status = run_guest(&receiver, layer, command);
		/* A guest that failed has said why. */
		error = writer_close(&receiver.writer, receiver.complete ? 0 : -EIO, why);
	}
	if (*why)
		fprintf(stderr, "alloclab: %s\n", why);
	return error && !status ? 2 : status;
}
