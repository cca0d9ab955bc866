/* SPDX-License-Identifier: GPL-2.0 */
/* A queue of text messages. Its nodes come from kmalloc(), and their texts from an arena. */
#ifndef QUEUE_H
#define QUEUE_H

#include <linux/slab.h>

#include "linux/api.h"

struct message {
	struct message *next;
	char *text;
};

/* An empty queue is all zeroes but for its arena. */
struct queue {
	struct arena *arena;
	struct message *first;
	struct message *last; /* NULL if it is empty */
};

/* Weak, so that the tests' module builds alone, and can be loaded after any queue's. */
#define QUEUE_API __attribute__((weak))

/* Adds a copy of `text` at the back. Returns 0 or -ENOMEM. */
QUEUE_API int queue_push(struct queue *queue, const char *text);
/* Takes the front message, and copies it to `to`. Returns 0, or -ENOENT if there is none. */
QUEUE_API int queue_pop(struct queue *queue, char *to, size_t size);
/* Makes the back message longer. Returns 0, -ENOENT or -ENOMEM. */
QUEUE_API int queue_append(struct queue *queue, const char *more);
/* All the messages, each followed by a newline, in one string for kfree(); or NULL. */
QUEUE_API char *queue_join(const struct queue *queue);
/* Drops every message. */
QUEUE_API void queue_clear(struct queue *queue);

#endif
