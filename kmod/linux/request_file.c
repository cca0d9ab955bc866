// SPDX-License-Identifier: GPL-2.0
/* An arena's `request` file: writing runs a request a line, and reading gives the last result. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "debugfs.h"
#include "request_line.h"

/*
 * Programs cut long output at 4096 bytes or more, in mid-line. Refusing such a write whole means
 * that `alloc 20` is never run as `alloc 2`.
 */
#define MAX_WRITE	4095
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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
	struct client client = { .pid = task_tgid_nr(current) };
	struct alloclab_result result;

	arena_request(&arena->core, &client, request, &result);
	*reply = text_in(reply->buffer, reply->size);
	word_result(&result, reply);
	if (result.status == ALLOCLAB_OK)
		return 0;
	return result.status == ALLOCLAB_NO_MEMORY ? -ENOMEM : -EINVAL;
}

/* Stops at the first line that fails. With no arena it only reads them. */
static int run_lines(struct kernel_arena *arena, const char *lines, struct text *reply)
{
	struct alloclab_request request;
	int error = 0;
	u32 line = 0;

	while (*lines && !error) {
		line++;
		if (!request_line_read(&lines, &request, reply))
			error = -EINVAL;
		else if (arena && request.op)
			error = run_request(arena, &request, reply);
		cond_resched();
	}
	if (error && line > 1)
		text_add(reply, " (line %u)", line);
	return error;
}

/* Text with a mistake in any line changes nothing. */
static int run_text(struct kernel_arena *arena, const char __user *user, size_t length,
		    struct text *reply)
{
	const char *lines;
	char *text;
	int error = -EINVAL;

	text_add(reply, "%s: ", status_name(ALLOCLAB_INVALID_ARGUMENT));
	if (length > MAX_WRITE) {
		text_add(reply, "more than %d bytes at once; use `alloclab run --arena`",
			 MAX_WRITE);
		return -EINVAL;
	}
	text = memdup_user_nul(user, length);
	if (IS_ERR(text)) {
		reply->length = 0;
		return PTR_ERR(text);
	}
	lines = text + str_has_prefix(text, BYTE_ORDER_MARK);
	if (strlen(text) < length) {
		text_add(reply, "a request is plain text, with no zero byte");
	} else if (!run_lines(NULL, lines, reply)) {
		reply->length = 0;
		error = run_lines(arena, lines, reply);
	}
	kfree(text);
	return error;
}

static ssize_t request_write(struct file *file, const char __user *user, size_t length,
			     loff_t *position)
{
	struct kernel_arena *arena = file->private_data;
	char buffer[sizeof(arena->reply) - 1];
	struct text reply = text_in(buffer, sizeof(buffer));
	int error = run_text(arena, user, length, &reply);

	if (reply.length) {
		mutex_lock(&arena->reply_lock);
		snprintf(arena->reply, sizeof(arena->reply), "%s\n", buffer);
		mutex_unlock(&arena->reply_lock);
	}
	/* A program that keeps the file open reads each result from its start. */
	*position = 0;
	return error ?: (ssize_t)length;
}

static ssize_t request_read(struct file *file, char __user *user, size_t length, loff_t *position)
{
	struct kernel_arena *arena = file->private_data;
	char reply[sizeof(arena->reply)];

	/* Copying to the reader may stall, so it is done with no lock. */
	mutex_lock(&arena->reply_lock);
	strscpy(reply, arena->reply, sizeof(reply));
	mutex_unlock(&arena->reply_lock);
	return simple_read_from_buffer(user, length, position, reply, strlen(reply));
}

const struct file_operations request_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = request_read,
	.write = request_write,
	.llseek = default_llseek,
};
