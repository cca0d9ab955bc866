// SPDX-License-Identifier: GPL-2.0
/*
 * Carries a batch across the system call: requests in, results out.
 *
 * The whole batch is copied before any of it runs. That way a malformed one changes nothing, and
 * another thread cannot alter a request, or a result that a later request names, once it is
 * checked.
 */
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "core/batch.h"
#include "session.h"

/* So few need no buffer, and a client can still free its blocks when memory is at the cap. */
#define ON_STACK 4

/* `capacity` requests, then as many results. */
struct batch_buffer {
	u64 capacity;
	struct alloclab_request requests[];
};

static u64 buffer_bytes(u64 capacity)
{
	return sizeof(struct batch_buffer) +
	       capacity * (sizeof(struct alloclab_request) + sizeof(struct alloclab_result));
}

void batch_buffer_free(struct batch_buffer *buffer)
{
	if (buffer)
		env_free(buffer, buffer_bytes(buffer->capacity));
}

/* A lone client reuses one buffer. Threads that share a file never wait for one another's. */
static struct batch_buffer *take_buffer(struct session *session, u32 count)
{
	struct batch_buffer *buffer = xchg(&session->buffer, NULL);
	u64 capacity = roundup_pow_of_two(count);

	if (buffer && buffer->capacity >= count)
		return buffer;
	batch_buffer_free(buffer);
	buffer = env_alloc(buffer_bytes(capacity));
	if (buffer)
		buffer->capacity = capacity;
	return buffer;
}

static long run(struct session *session, const struct alloclab_ioc_batch *batch,
		struct alloclab_request *requests, struct alloclab_result *results)
{
	struct client client = { .owner = session->owner, .pid = task_tgid_nr(current) };
	void __user *replies = u64_to_user_ptr(batch->results);
	u32 done;

	if (copy_from_user(requests, u64_to_user_ptr(batch->requests),
			   batch->count * sizeof(*requests)))
		return -EFAULT;
	if (batch_check(requests, batch->count))
		return -EINVAL;
	/* A block whose offset could not be handed back would be lost to the client. */
	if (fault_in_writeable(replies, batch->count * sizeof(*results)))
		return -EFAULT;

	done = batch_run(&session->arena->core, &client, requests, results, batch->count);
	return copy_to_user(replies, results, done * sizeof(*results)) ? -EFAULT : (long)done;
}

static noinline_for_stack long run_few(struct session *session,
				       const struct alloclab_ioc_batch *batch)
{
	struct alloclab_request requests[ON_STACK];
	struct alloclab_result results[ON_STACK];

	return run(session, batch, requests, results);
}

long session_batch(struct session *session, const struct alloclab_ioc_batch *batch)
{
	struct batch_buffer *buffer;
	long done;

	if (batch->count > ALLOCLAB_MAX_BATCH)
		return -E2BIG;
	if (batch->count <= ON_STACK)
		return run_few(session, batch);

	buffer = take_buffer(session, batch->count);
	if (!buffer)
		return -ENOMEM;
	done = run(session, batch, buffer->requests, (void *)(buffer->requests + buffer->capacity));
	batch_buffer_free(xchg(&session->buffer, buffer));
	return done;
}
