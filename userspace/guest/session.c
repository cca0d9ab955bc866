// SPDX-License-Identifier: GPL-2.0
/*
 * Listens to a guest until its command ends, and keeps watch meanwhile.
 *
 * Students' code runs in the guest's kernel, so nothing that it sends is trusted: lengths are
 * checked, and it names a file only by its place in our own list.
 */
#include <poll.h>
#include <unistd.h>

#include "util/outfile.h"
#include "guest/guest.h"

/* Longer than the kernel takes to report a soft lockup, which tells the user more than we can. */
#define SILENCE_SECONDS 40
#define NS_PER_SECOND	1000000000ULL

struct session {
	struct guest *guest;
	struct sender sender;
	struct frame frame;
	unsigned int max_silence; /* seconds of silence that mean a hang; 0 for no limit */
	u64 deadline_ns;	  /* 0 for none */
	u64 written[3];
	struct outfile file; /* being received, if it has a stream */
	unsigned int files_wanted, files_received, next_file;
};

/*
 * Returns -ETIME past the deadline, -ETIMEDOUT after a long silence, -EPIPE if QEMU has gone.
 * Silence is counted in polls, not by the clock, so that a laptop may sleep.
 */
static int receive_bytes(struct session *session, void *data, size_t length)
{
	struct pollfd watched = { .fd = session->guest->channel, .events = POLLIN };
	unsigned int silence = 0;

	for (char *next = data; length;) {
		int ready = poll(&watched, 1, 1000);
		ssize_t done;

		if (session->deadline_ns && ktime_get_ns() > session->deadline_ns)
			return -ETIME;
		if (!ready && ++silence == session->max_silence)
			return -ETIMEDOUT;
		if (ready <= 0)
			continue;
		done = read(watched.fd, next, length);
		if (done <= 0)
			return -EPIPE;
		next += done;
		length -= done;
	}
	return 0;
}

static int receive_frame(struct session *session)
{
	struct frame *frame = &session->frame;
	int error = receive_bytes(session, &frame->header, sizeof(frame->header));

	if (error)
		return error;
	if (frame->header.length > CHANNEL_MAX_DATA)
		return -EPIPE;
	frame->data[frame->header.length] = '\0';
	return receive_bytes(session, frame->data, frame->header.length);
}

int await_boot(struct guest *guest, unsigned int seconds)
{
	struct session session = { .guest = guest, .max_silence = seconds };

	return receive_frame(&session);
}

static int start_command(struct session *session)
{
	struct guest *guest = session->guest;
	int error = guest->options->gdb ? gdb_await(guest, session->frame.data) : 0;

	if (error)
		return error;
	session->max_silence = guest->options->icount || guest->options->gdb ? 0 : SILENCE_SECONDS;
	if (guest->terminals & START_TERMINAL(0))
		terminal_make_raw();
	sender_release(&session->sender);
	return 0;
}

static int write_stream(struct session *session)
{
	const struct vm_options *options = session->guest->options;
	int fd = session->frame.header.number == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO;
	FILE *stream = fd == STDOUT_FILENO ? options->out ?: stdout : options->err ?: stderr;
	u64 left = (options->output_limit ?: U64_MAX) - session->written[fd];
	size_t length = min_t(u64, session->frame.header.length, left);

	session->written[fd] += length;
	if (fwrite(session->frame.data, 1, length, stream) != length || fflush(stream))
		return explain(session->guest->why, -EIO, "cannot write the output: %s",
			       strerror(errno));
	return 0;
}

static int finish_file(struct session *session)
{
	if (!session->file.stream)
		return 0;
	session->files_received++;
	return outfile_commit(&session->file, session->guest->why) ? -EIO : 0;
}

static int start_file(struct session *session)
{
	unsigned int index = session->frame.header.number;

	if (index < session->next_file || index >= session->files_wanted)
		return -EPIPE;
	session->next_file = index + 1;
	if (finish_file(session) ||
	    outfile_open(&session->file, session->guest->options->get[index], session->guest->why))
		return -EIO;
	return 0;
}

/* Returns 0 once the command has ended. */
static int listen_to_guest(struct session *session)
{
	const struct frame *frame = &session->frame;
	bool started = false;
	int error = 0;

	while (!error && !(error = receive_frame(session))) {
		if (frame->header.type == FRAME_EXIT)
			return finish_file(session);
		if (frame->header.type == FRAME_READY && !started) {
			error = start_command(session);
			started = true;
		} else if (frame->header.type == FRAME_STREAM) {
			error = write_stream(session);
		} else if (frame->header.type == FRAME_FILE) {
			error = start_file(session);
		} else if (frame->header.type == FRAME_DATA && session->file.stream) {
			fwrite(frame->data, 1, frame->header.length, session->file.stream);
		}
	}
	return error;
}

int run_session(struct guest *guest, struct vm_result *result)
{
	const struct vm_options *options = guest->options;
	/* There is no heartbeat yet while files are copied and modules load, tests and all. */
	struct session session = { .guest = guest, .max_silence = 15 * SILENCE_SECONDS };
	int error = sender_start(&session.sender, guest);

	if (error)
		return error;
	if (options->time_limit)
		session.deadline_ns = ktime_get_ns() + options->time_limit * NS_PER_SECOND;
	for_each_word(path, options->get)
		session.files_wanted++;

	error = listen_to_guest(&session);
	terminal_restore();
	outfile_abandon(&session.file);
	result->missing = session.files_wanted - session.files_received;
	result->status = error ? -1 : (int)(session.frame.header.number & 0xff);
	if (error == -ETIME)
		result->outcome = VM_TIMED_OUT;
	else if (error == -ETIMEDOUT)
		result->outcome = VM_HUNG;
	else if (error == -EPIPE)
		result->outcome = VM_PANICKED;
	return sender_stop(&session.sender) ?: result->outcome == VM_EXITED ? error : 0;
}
