// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the lines in what is written to a `request` file, and runs them.
 *
 * Programs cut their output wherever a buffer fills, and `alloc 20` must never run as `alloc 2`. So
 * a line that a write leaves unfinished waits for its end.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "request_line.h"
#include "format/status.h"
#include "request_stream.h"

#define MAX_WRITE	(1 << 20)
#define MAX_WAITING	4095
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* ---- Running lines ---- */

static void word_result(const struct alloclab_result *result, struct text *reply)
{
	text_add(reply, "%s", status_name(result->status));
	if (result->status == ALLOCLAB_INVALID_ARGUMENT)
		text_add(reply, ": %s", cause_text(result->cause));
	else if (result->status == ALLOCLAB_OK && result->offset != ALLOCLAB_NONE)
		text_add(reply, " offset=%llu size=%llu searched=%u", result->offset, result->size,
			 result->searched);
}

static int run_request(struct kernel_arena *arena, const struct alloclab_request *request,
		       struct text *reply)
{
	struct alloclab_result result;

	if (fatal_signal_pending(current))
		return -EINTR;
	arena_request(&arena->core, NULL, request, &result);
	*reply = text_in(reply->buffer, reply->size);
	word_result(&result, reply);
	if (result.status == ALLOCLAB_OK)
		return 0;
	return result.status == ALLOCLAB_NO_MEMORY ? -ENOMEM : -EINVAL;
}

/* Counts the lines up to `end` in *line, and stops at one that fails. With no arena, runs none. */
static int run_lines(struct kernel_arena *arena, const char *lines, const char *end, u32 *line,
		     struct text *reply)
{
	struct alloclab_request request;
	int error = 0;

	while (lines < end && !error) {
		++*line;
		if (!request_line_read(&lines, &request, reply))
			error = -EINVAL;
		else if (arena && request.op)
			error = run_request(arena, &request, reply);
		cond_resched();
	}
	return error;
}

/* Runs the lines up to `end`. If any of them is not a request, none runs. */
static int run_text(struct request_stream *stream, const char *text, const char *end,
		    struct text *reply)
{
	bool several = text + strcspn(text, "\r\n") + strlen("\r\n") < end;
	u32 line = stream->lines;
	int error;

	text += str_has_prefix(text, BYTE_ORDER_MARK);
	error = run_lines(NULL, text, end, &line, reply);
	if (!error) {
		line = stream->lines;
		reply->length = 0;
		error = run_lines(stream->arena, text, end, &line, reply);
	}
	if (error && reply->length && several && line > 1)
		text_add(reply, " (line %u)", line);
	stream->lines = error ? 0 : line;
	return error;
}

/* A reply starts out as a complaint, to which the cause is added. */
static struct text start_reply(char *buffer, size_t size)
{
	struct text reply = text_in(buffer, size);

	text_add(&reply, "%s: ", status_name(ALLOCLAB_INVALID_ARGUMENT));
	return reply;
}

static void post_reply(struct request_stream *stream, const struct text *reply)
{
	struct kernel_arena *arena = stream->arena;

	if (!reply->length)
		return;
	snprintf(stream->reply, sizeof(stream->reply), "%s\n", reply->buffer);
	mutex_lock(&arena->reply_lock);
	strscpy(arena->reply, stream->reply, sizeof(arena->reply));
	mutex_unlock(&arena->reply_lock);
}

/* ---- Finding the lines in what is written ---- */

void request_stream_drop(struct request_stream *stream)
{
	kfree(stream->waiting);
	stream->waiting = NULL;
}

/* What follows the last line end. */
static const char *last_line(const char *text, const char *end)
{
	while (end > text && end[-1] != '\n' && end[-1] != '\r')
		end--;
	return end;
}

static bool may_go_on(const char *line)
{
	return str_has_prefix(BYTE_ORDER_MARK, line) ||
	       request_line_may_go_on(line + str_has_prefix(line, BYTE_ORDER_MARK));
}

/* Runs the whole lines and keeps the rest, unless that is a mistake however it goes on. */
static int take_text(struct request_stream *stream, const char *text, const char *end,
		     struct text *reply)
{
	const char *last = last_line(text, end);

	if (memchr(text, '\0', end - text)) {
		text_add(reply, "a request is plain text, with no zero byte");
		return -EINVAL;
	}
	if (end - last > MAX_WAITING) {
		text_add(reply, "a line has not ended after %d bytes", MAX_WAITING);
		return -EINVAL;
	}
	if (last < end && may_go_on(last)) {
		stream->waiting = kstrdup(last, GFP_KERNEL);
		if (!stream->waiting) {
			reply->length = 0;
			return -ENOMEM;
		}
		end = last;
	}
	text += stream->after_return && *text == '\n';
	return run_text(stream, text, end, reply);
}

/* The line that was waiting, then the bytes written. *length grows to match. */
static char *join_text(struct request_stream *stream, const char __user *user, size_t *length)
{
	size_t waited = stream->waiting ? strlen(stream->waiting) : 0;
	char *text = kvmalloc(waited + *length + 1, GFP_NO_OOM);

	if (!text)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(text + waited, user, *length)) {
		kvfree(text);
		return ERR_PTR(-EFAULT);
	}
	if (waited)
		memcpy(text, stream->waiting, waited);
	*length += waited;
	text[*length] = '\0';
	return text;
}

static int take_write(struct request_stream *stream, const char __user *user, size_t length,
		      struct text *reply)
{
	bool streaming = stream->waiting;
	const char *end;
	char *text;
	int error;

	if (length > MAX_WRITE) {
		text_add(reply, "more than %d bytes at once; use `alloclab run --arena`",
			 MAX_WRITE);
		return -EINVAL;
	}
	text = join_text(stream, user, &length);
	if (IS_ERR(text)) {
		reply->length = 0;
		return PTR_ERR(text);
	}
	end = text + length;
	request_stream_drop(stream);
	error = take_text(stream, text, end, reply);
	stream->after_return = end[-1] == '\r';
	/* A writer that ignores the error will go on with the rest of a line that is lost. */
	if (last_line(text, end) < end && (streaming || last_line(text, end) > text))
		stream->error = error;
	kvfree(text);
	return error;
}

int request_stream_write(struct request_stream *stream, const char __user *user, size_t length)
{
	char buffer[ALLOCLAB_MESSAGE_MAX - 1];
	struct text reply = start_reply(buffer, sizeof(buffer));
	int error;

	if (stream->error || !length)
		return stream->error;
	error = take_write(stream, user, length, &reply);
	post_reply(stream, &reply);
	if (error)
		request_stream_drop(stream);
	return error;
}

int request_stream_end(struct request_stream *stream)
{
	char buffer[ALLOCLAB_MESSAGE_MAX - 1];
	struct text reply = start_reply(buffer, sizeof(buffer));
	int error = 0;

	if (stream->waiting) {
		error = run_text(stream, stream->waiting, strchr(stream->waiting, '\0'), &reply);
		post_reply(stream, &reply);
		request_stream_drop(stream);
	}
	stream->lines = 0;
	stream->error = 0;
	return error;
}
