// SPDX-License-Identifier: GPL-2.0
/* The ioctls of /dev/alloclab: one table, and one place that copies and checks an argument. */
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "debugfs.h"
#include "session.h"

#define WALK_PIECE 64 /* records copied out at a time */

/* One ioctl under way, with the kernel's copy of its argument. */
struct call {
	struct session *session;
	void __user *user;
	size_t size;
	union {
		struct alloclab_ioc_version version;
		struct alloclab_ioc_arena arena;
		struct alloclab_ioc_batch batch;
		struct alloclab_ioc_stats stats;
		struct alloclab_ioc_walk walk;
		struct alloclab_ioc_check check;
		struct alloclab_ioc_claim claim;
	} arg;
};

/* All of the argument was copied in, so a reply holds no bytes but the client's and ours. */
static int reply(struct call *call)
{
	return copy_to_user(call->user, &call->arg, call->size) ? -EFAULT : 0;
}

static long tell_version(struct call *call)
{
	call->arg.version.version = ALLOCLAB_ABI_VERSION;
	return reply(call);
}

static struct kernel_arena *make_private(struct alloclab_ioc_arena *arg)
{
	struct arena_plan plan = {
		.spec = arg->spec,
		.size = arg->size,
		.events = arg->events,
		.ledger = arg->flags & ALLOCLAB_LEDGER,
	};
	struct kernel_arena *arena;

	if (arg->flags & ~ALLOCLAB_LEDGER)
		return ERR_PTR(explain(arg->message, -EINVAL, "unknown flags %#x", arg->flags));
	if (!memchr(arg->spec, '\0', sizeof(arg->spec)))
		return ERR_PTR(explain(arg->message, -EINVAL, "the spec is too long"));
	arena = kernel_arena_create(NULL, &plan, arg->message);
	if (!IS_ERR(arena))
		arena_folder_create(arena);
	return arena;
}

static struct kernel_arena *find_named(struct alloclab_ioc_arena *arg)
{
	if (arg->flags & ~(ALLOCLAB_LEDGER | ALLOCLAB_LEAVE))
		return ERR_PTR(explain(arg->message, -EINVAL, "unknown flags %#x", arg->flags));
	if (!memchr(arg->name, '\0', sizeof(arg->name)))
		return ERR_PTR(explain(arg->message, -EINVAL, "the name is too long"));
	return kernel_arena_open(arg->name, arg->message);
}

static void describe(const struct kernel_arena *arena, struct alloclab_ioc_arena *arg)
{
	arg->flags = (arg->flags & ALLOCLAB_LEAVE) | arena->core.flags;
	arg->size = arena->core.size;
	if (arg->events)
		arg->events = arena->core.log_capacity;
	arg->id = arena->id;
	memcpy(arg->name, arena->name, sizeof(arg->name));
	memcpy(arg->spec, arena->spec, sizeof(arg->spec));
	memset(arg->message, 0, sizeof(arg->message));
}

/* Replies first, so that a call that fails leaves the session as it was. */
static int adopt(struct call *call, struct kernel_arena *arena)
{
	struct alloclab_ioc_arena *arg = &call->arg.arena;
	struct session *session = call->session;
	bool reads_log = arena->named && arg->events;
	struct owner *owner = NULL;
	int error;

	if (arena->named && !(arg->flags & ALLOCLAB_LEAVE) && !arena_is_collected(&arena->core)) {
		owner = owner_create(&arena->core);
		if (!owner) {
			error = explain(arg->message, -ENOMEM,
					"there is no memory to keep track of this file's blocks");
			goto put;
		}
	}
	error = reads_log ? event_log_join(arena, arg->events, arg->message) : 0;
	if (error)
		goto reclaim;
	describe(arena, arg);
	error = reply(call);
	if (error)
		goto leave_log;

	session->reads_log = reads_log;
	session->owner = owner;
	smp_store_release(&session->arena, arena);
	return 0;

leave_log:
	if (reads_log)
		event_log_leave(arena);
reclaim:
	if (owner)
		arena_reclaim(&arena->core, owner);
put:
	kernel_arena_put(arena);
	return error;
}

static long bind(struct call *call, struct kernel_arena *(*get)(struct alloclab_ioc_arena *arg))
{
	struct alloclab_ioc_arena *arg = &call->arg.arena;
	struct kernel_arena *arena;
	int error;

	memset(arg->message, 0, sizeof(arg->message));
	if (mutex_lock_killable(&call->session->binding))
		return -EINTR;
	if (call->session->arena)
		arena = ERR_PTR(explain(arg->message, -EBUSY, "this file already has an arena"));
	else
		arena = get(arg);
	error = IS_ERR(arena) ? PTR_ERR(arena) : adopt(call, arena);
	mutex_unlock(&call->session->binding);
	return error ? reply(call) ?: error : 0;
}

static long create_arena(struct call *call)
{
	return bind(call, make_private);
}

static long open_arena(struct call *call)
{
	return bind(call, find_named);
}

static long run_batch(struct call *call)
{
	return session_batch(call->session, &call->arg.batch);
}

static long tell_stats(struct call *call)
{
	if (call->arg.stats.reserved)
		return -EINVAL;
	arena_stats(&call->session->arena->core, &call->arg.stats.stats);
	return reply(call);
}

static long copy_records(struct arena *arena, struct alloclab_ioc_walk *walk,
			 union alloclab_record *piece)
{
	union alloclab_record __user *records = u64_to_user_ptr(walk->records);
	u32 capacity = min(walk->capacity, (u32)INT_MAX);
	u32 done = 0, count;

	do {
		count = min(capacity - done, (u32)WALK_PIECE);
		count = arena_walk(arena, walk->kind, &walk->cursor, piece, count);
		if (copy_to_user(records + done, piece, count * sizeof(*piece)))
			return -EFAULT;
		done += count;
		cond_resched();
	} while (count && done < capacity && !signal_pending(current));
	return done;
}

static long walk_arena(struct call *call)
{
	struct alloclab_ioc_walk *walk = &call->arg.walk;
	union alloclab_record *piece;
	long count;

	if (walk->reserved || walk->kind >= ALLOCLAB_WALK_END || !walk->capacity)
		return -EINVAL;
	walk->kind = array_index_nospec(walk->kind, ALLOCLAB_WALK_END);
	piece = kmalloc_array(WALK_PIECE, sizeof(*piece), GFP_KERNEL);
	if (!piece)
		return -ENOMEM;
	count = copy_records(&call->session->arena->core, walk, piece);
	kfree(piece);
	return count < 0 ? count : reply(call) ?: count;
}

static long check_arena(struct call *call)
{
	struct alloclab_ioc_check *check = &call->arg.check;

	if (check->reserved)
		return -EINVAL;
	memset(check->message, 0, sizeof(check->message));
	arena_check(&call->session->arena->core, check->message);
	return reply(call);
}

static long claim_roots(struct call *call)
{
	long count;

	if (!call->arg.claim.count)
		return -EINVAL;
	if (!arena_is_collected(&call->session->arena->core))
		return -EOPNOTSUPP;
	count = session_claim_roots(call->session, &call->arg.claim);
	return count < 0 ? count : reply(call) ?: count;
}

#define IOCTL(name, type, function, ...)                                                 \
	[_IOC_NR(ALLOCLAB_IOC_##name)] = { function, sizeof(struct alloclab_ioc_##type), \
					   __VA_ARGS__ }

static const struct operation {
	long (*run)(struct call *call);
	u32 size;
	bool needs_arena;
} operations[] = {
	IOCTL(VERSION, version, tell_version, false), IOCTL(CREATE, arena, create_arena, false),
	IOCTL(OPEN, arena, open_arena, false),	      IOCTL(BATCH, batch, run_batch, true),
	IOCTL(STATS, stats, tell_stats, true),	      IOCTL(WALK, walk, walk_arena, true),
	IOCTL(CHECK, check, check_arena, true),	      IOCTL(CLAIM, claim, claim_roots, true),
};

/* A newer client's argument may be longer than ours, if all that we do not know is zero. */
static int copy_argument(struct call *call)
{
	u32 size;

	if (get_user(size, (u32 __user *)call->user))
		return -EFAULT;
	if (size < call->size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(&call->arg, call->size, call->user, size);
}

long session_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	unsigned int number = command - ALLOCLAB_IOC_VERSION;
	const struct operation *operation;
	struct call call;

	if (number >= ARRAY_SIZE(operations))
		return -ENOTTY;
	operation = &operations[array_index_nospec(number, ARRAY_SIZE(operations))];
	call.session = file->private_data;
	call.user = (void __user *)address;
	call.size = operation->size;
	if (operation->needs_arena && !session_arena(call.session))
		return -ENXIO;
	return copy_argument(&call) ?: operation->run(&call);
}
