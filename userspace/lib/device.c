// SPDX-License-Identifier: GPL-2.0
/* The kernel home: each call is an ioctl on /dev/alloclab. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/alloclab_gc.h"
#include "lib/home.h"

static int call(const struct alloclab *lab, unsigned long command, void *argument)
{
	int result = ioctl(lab->fd, command, argument);

	return result < 0 ? -errno : result;
}

static int open_device(struct alloclab *lab, char *why)
{
	int error;

	lab->fd = open(ALLOCLAB_DEVICE, O_RDWR | O_CLOEXEC);
	if (lab->fd >= 0)
		return 0;
	error = errno;
	if (error == ENOENT)
		return explain(why, -ENODEV,
			       "there is no %s here; `alloclab vm` boots a guest that has one",
			       ALLOCLAB_DEVICE);
	return explain(why, -error, "cannot open %s: %s", ALLOCLAB_DEVICE, strerror(error));
}

static int check_version(const struct alloclab *lab, char *why)
{
	struct alloclab_ioc_version module = { .struct_size = sizeof(module) };

	if (call(lab, ALLOCLAB_IOC_VERSION, &module) || module.version != ALLOCLAB_ABI_VERSION)
		return explain(why, -EPROTO,
			       "the module speaks ABI version %u, and this program %u",
			       module.version, ALLOCLAB_ABI_VERSION);
	return 0;
}

static int choose_arena(struct alloclab *lab, const struct alloclab_options *options, char *why)
{
	struct alloclab_ioc_arena arena = {
		.struct_size = sizeof(arena),
		.flags = options->ledger ? ALLOCLAB_LEDGER : 0,
		.size = options->size,
		.events = options->events,
	};
	int error;

	/* A string that fills its field has no terminator, and the module says it is too long. */
	if (options->name) {
		memcpy(arena.name, options->name, strnlen(options->name, sizeof(arena.name)));
		arena.flags |= options->leave ? ALLOCLAB_LEAVE : 0;
	} else if (options->spec) {
		memcpy(arena.spec, options->spec, strnlen(options->spec, sizeof(arena.spec)));
	}
	error = call(lab, options->name ? ALLOCLAB_IOC_OPEN : ALLOCLAB_IOC_CREATE, &arena);
	if (error)
		return explain(why, error, "%s", *arena.message ? arena.message : strerror(-error));

	lab->info.size = arena.size;
	lab->info.id = arena.id;
	lab->info.flags = arena.flags;
	lab->info.named = options->name;
	memcpy(lab->info.name, arena.name, sizeof(arena.name));
	memcpy(lab->info.spec, arena.spec, sizeof(arena.spec));
	return 0;
}

int device_open(struct alloclab *lab, const struct alloclab_options *options, char *why)
{
	int error = open_device(lab, why);

	if (error)
		return error;
	error = check_version(lab, why) ?: choose_arena(lab, options, why);
	if (error)
		close(lab->fd);
	return error;
}

int device_run(struct alloclab *lab, const struct alloclab_request *requests,
	       struct alloclab_result *results, u32 count)
{
	struct alloclab_ioc_batch batch = {
		.struct_size = sizeof(batch),
		.count = count,
		.requests = (uintptr_t)requests,
		.results = (uintptr_t)results,
	};

	return call(lab, ALLOCLAB_IOC_BATCH, &batch);
}

/* Threads may race to be first here. One mapping is kept, so that all see the same addresses. */
void *device_memory(struct alloclab *lab)
{
	int protection = lab->info.collected ? PROT_READ : PROT_READ | PROT_WRITE;
	u8 *kept = __atomic_load_n(&lab->memory, __ATOMIC_ACQUIRE), *memory;

	if (kept)
		return kept;
	memory = mmap(NULL, lab->info.size, protection, MAP_SHARED, lab->fd, 0);
	if (memory == MAP_FAILED)
		return NULL;
	if (__atomic_compare_exchange_n(&lab->memory, &kept, memory, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return memory;
	munmap(memory, lab->info.size);
	return kept;
}

int device_stats(struct alloclab *lab, struct alloclab_stats *stats)
{
	struct alloclab_ioc_stats reply = { .struct_size = sizeof(reply) };
	int error = call(lab, ALLOCLAB_IOC_STATS, &reply);

	*stats = reply.stats;
	return error;
}

int device_check(struct alloclab *lab, char *why)
{
	struct alloclab_ioc_check reply = { .struct_size = sizeof(reply) };
	int error = call(lab, ALLOCLAB_IOC_CHECK, &reply);

	if (error)
		return explain(why, error, "cannot check the arena: %s", strerror(-error));
	return explain(why, reply.message[0] != '\0', "%s", reply.message);
}

int device_walk(struct alloclab *lab, u32 kind, u64 *cursor, union alloclab_record *records,
		u32 capacity)
{
	struct alloclab_ioc_walk walk = {
		.struct_size = sizeof(walk),
		.kind = kind,
		.cursor = *cursor,
		.records = (uintptr_t)records,
		.capacity = capacity,
	};
	int count = call(lab, ALLOCLAB_IOC_WALK, &walk);

	*cursor = walk.cursor;
	return count;
}

int alloclab_claim_roots(struct alloclab *lab, __u64 *first, __u32 count)
{
	struct alloclab_ioc_claim claim = {
		.struct_size = sizeof(claim),
		.count = count,
		.first = *first,
	};
	int claimed = in_kernel(lab) ? call(lab, ALLOCLAB_IOC_CLAIM, &claim) : -EOPNOTSUPP;

	*first = claim.first;
	return claimed;
}
