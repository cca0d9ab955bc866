// SPDX-License-Identifier: GPL-2.0
/* The queue of queue.h. It gives right answers, mostly; five lines are wrong or missing. */
#include "queue.h"

static char *copy_text(struct queue *queue, const char *text)
{
	size_t size;
	char *copy;

	// SOLUTION BEGIN
	size = strlen(text) + 1;
	// SKELETON: size = strlen(text);
	// SOLUTION END
	copy = alloclab_alloc(queue->arena, size);
	if (copy)
		memcpy(copy, text, strlen(text) + 1);
	return copy;
}

int queue_push(struct queue *queue, const char *text)
{
	struct message *message = kzalloc(sizeof(*message), GFP_KERNEL);

	if (!message)
		return -ENOMEM;
	message->text = copy_text(queue, text);
	if (!message->text) {
		kfree(message);
		return -ENOMEM;
	}
	if (queue->last)
		queue->last->next = message;
	if (!queue->first)
		queue->first = message;
	queue->last = message;
	return 0;
}

int queue_pop(struct queue *queue, char *to, size_t size)
{
	struct message *message = queue->first;

	if (!message)
		return -ENOENT;
	strscpy(to, message->text, size);
	queue->first = message->next;
	// SOLUTION BEGIN
	if (!queue->first)
		queue->last = NULL;
	// SOLUTION END
	alloclab_free(queue->arena, message->text);
	kfree(message);
	return 0;
}

int queue_append(struct queue *queue, const char *more)
{
	struct message *message = queue->last;
	size_t length;
	char *longer;

	if (!message)
		return -ENOENT;
	length = strlen(message->text);
	longer = alloclab_realloc(queue->arena, message->text, length + strlen(more) + 1);
	if (!longer)
		return -ENOMEM;
	// SOLUTION BEGIN
	// SKELETON: if (longer != message->text)
	// SKELETON: 	alloclab_free(queue->arena, message->text);
	// SOLUTION END
	memcpy(longer + length, more, strlen(more) + 1);
	message->text = longer;
	return 0;
}

char *queue_join(const struct queue *queue)
{
	size_t size = 0;
	char *joined, *end;

	for (const struct message *message = queue->first; message; message = message->next)
		size += strlen(message->text) + 1;
	// SOLUTION BEGIN
	joined = kmalloc(size + 1, GFP_KERNEL);
	// SKELETON: joined = kmalloc(size ?: 1, GFP_KERNEL);
	// SOLUTION END
	if (!joined)
		return NULL;
	end = joined;
	for (const struct message *message = queue->first; message; message = message->next) {
		memcpy(end, message->text, strlen(message->text));
		end += strlen(message->text);
		*end++ = '\n';
	}
	*end = '\0';
	return joined;
}

void queue_clear(struct queue *queue)
{
	while (queue->first) {
		struct message *message = queue->first;

		queue->first = message->next;
		// SOLUTION BEGIN
		alloclab_free(queue->arena, message->text);
		// SOLUTION END
		kfree(message);
	}
	queue->last = NULL;
}
