// SPDX-License-Identifier: GPL-2.0
/* Malformed ioctls and debugfs writes: each gets an errno, and changes nothing. */
#include "stress.h"

#define REQUESTS 8

/* A call that would succeed. Each corrupt_*() function then breaks one thing about it. */
struct call {
	int fd;
	unsigned long command;
	void *pointer;
	union {
		u32 struct_size;
		struct alloclab_ioc_arena arena;
		struct alloclab_ioc_batch batch;
		struct alloclab_ioc_stats stats;
		struct alloclab_ioc_walk walk;
		struct alloclab_ioc_check check;
		u8 bytes[1024];
	} arg;
	struct alloclab_request requests[REQUESTS];
	struct alloclab_result results[REQUESTS];
	union alloclab_record record;
};

static struct client_file victim;
static int unbound, closed_id;
static void *no_access, *read_only;

static void make_good_call(struct call *call, u64 *seed)
{
	memset(call, 0, sizeof(*call));
	call->fd = victim.fd;
	call->pointer = &call->arg;
	call->command = PICK(seed, ALLOCLAB_IOC_CREATE, ALLOCLAB_IOC_OPEN, ALLOCLAB_IOC_BATCH,
			     ALLOCLAB_IOC_BATCH, ALLOCLAB_IOC_BATCH, ALLOCLAB_IOC_STATS,
			     ALLOCLAB_IOC_WALK, ALLOCLAB_IOC_CHECK);
	if (call->command == ALLOCLAB_IOC_BATCH) {
		for (u32 i = 0; i < REQUESTS; i++)
			call->requests[i] = ALLOC(16);
		call->arg.batch = (struct alloclab_ioc_batch){ sizeof(call->arg.batch),
							       1 + random_below(seed, REQUESTS),
							       (uintptr_t)call->requests,
							       (uintptr_t)call->results };
	} else if (call->command == ALLOCLAB_IOC_WALK) {
		call->arg.walk = (struct alloclab_ioc_walk){ sizeof(call->arg.walk),
							     .records = (uintptr_t)&call->record,
							     .capacity = 1 };
	} else if (call->command == ALLOCLAB_IOC_STATS) {
		call->arg.struct_size = sizeof(call->arg.stats);
	} else if (call->command == ALLOCLAB_IOC_CHECK) {
		call->arg.struct_size = sizeof(call->arg.check);
	} else {
		call->fd = unbound;
		call->arg.arena = (struct alloclab_ioc_arena){ sizeof(call->arg.arena), .size = KiB,
							       .name = "buddy", .spec = "buddy" };
	}
}

static u64 bad_pointer(u64 *seed)
{
	return PICK(seed, 0, 1, (uintptr_t)no_access, -8, 0xffffffff81000000, 1ULL << 54);
}

static u64 unwritable(u64 *seed)
{
	return PICK(seed, bad_pointer(seed), (uintptr_t)read_only);
}

static void corrupt_any(struct call *call, u64 *seed)
{
	switch (random_below(seed, 5)) {
	case 0:
		call->arg.struct_size = PICK(seed, random_below(seed, call->arg.struct_size),
					     random_next(seed) | 1U << 20);
		break;
	case 1:
		call->arg.bytes[call->arg.struct_size + random_below(seed, 64)] = 1;
		call->arg.struct_size += 64;
		break;
	case 2:
		call->pointer = (void *)(uintptr_t)bad_pointer(seed);
		break;
	case 3:
		call->command = PICK(seed, ALLOCLAB_IOC_CLAIM + 1 + random_below(seed, 200),
				     call->command | 1U << (16 + random_below(seed, 16)));
		break;
	default:
		call->fd = call->fd == unbound ? victim.fd : unbound;
	}
}

static void corrupt_batch(struct call *call, u64 *seed)
{
	u32 index = random_below(seed, call->arg.batch.count);
	struct alloclab_request *request = &call->requests[index];

	switch (random_below(seed, 7)) {
	case 0:
		call->arg.batch.count =
			PICK(seed, ALLOCLAB_MAX_BATCH + 1, random_next(seed) | 1U << 20);
		break;
	case 1:
		call->arg.batch.requests = bad_pointer(seed);
		break;
	case 2:
		call->arg.batch.results = unwritable(seed);
		break;
	case 3:
		request->op = PICK(seed, 0, ALLOCLAB_OP_END + random_below(seed, 200));
		break;
	case 4:
		request->flags =
			PICK(seed, ALLOCLAB_EARLIER, ALLOCLAB_STALE, 8 << random_below(seed, 5));
		break;
	case 5:
		request->reserved = 1 + random_below(seed, 255);
		break;
	default:
		*request = FREE_EARLIER(PICK(seed, index, index + 1, random_next(seed) | REQUESTS));
	}
}

/* The names are those of another file's arena, and of one that has gone. */
static void corrupt_arena(struct alloclab_ioc_arena *arena, u64 *seed)
{
	switch (random_below(seed, 5)) {
	case 0:
		arena->flags = 4U << random_below(seed, 30);
		break;
	case 1:
		arena->events = ALLOCLAB_MAX_EVENTS + 1 + random_below(seed, 1U << 30);
		break;
	case 2:
		memset(arena->name, 'b', sizeof(arena->name));
		memset(arena->spec, 'b', sizeof(arena->spec));
		break;
	case 3:
		sprintf(arena->name, "arena-%llu", PICK(seed, victim.arena.id, closed_id));
		arena->size = PICK(seed, random_below(seed, 16), ALLOCLAB_MAX_ARENA + 1, -1);
		break;
	default:
		strcpy(arena->spec, "slab:slab=4K,keep=1");
		arena->spec[random_below(seed, strlen(arena->spec))] =
			PICK(seed, '%', '!', 0xff, 1);
		arena->name[random_below(seed, 5)] = '%';
	}
}

static void corrupt_walk(struct alloclab_ioc_walk *walk, u64 *seed)
{
	switch (random_below(seed, 4)) {
	case 0:
		walk->kind = PICK(seed, ALLOCLAB_WALK_END, random_next(seed) | 64);
		break;
	case 1:
		walk->capacity = 0;
		break;
	case 2:
		walk->records = unwritable(seed);
		break;
	default:
		walk->reserved = 1;
	}
}

static void make_malformed_call(u64 *seed)
{
	struct call call;

	make_good_call(&call, seed);
	if (!random_below(seed, 3))
		corrupt_any(&call, seed);
	else if (call.command == ALLOCLAB_IOC_BATCH)
		corrupt_batch(&call, seed);
	else if (call.command == ALLOCLAB_IOC_WALK)
		corrupt_walk(&call.arg.walk, seed);
	else if (call.fd == unbound)
		corrupt_arena(&call.arg.arena, seed);
	else
		call.arg.stats.reserved = 1 + random_below(seed, U32_MAX);
	require(ioctl(call.fd, call.command, call.pointer) == -1);
}

static void write_malformed_text(int fd, u64 *seed)
{
	static const char *const good[] = { "alloc 20 align=64\n", "free @0\nalloc 1K\n",
					    "realloc @0 64\n",	   "new 1 refs=2 bytes=8\n",
					    "set 0.1 nil\n",	   "write @0 -1 8\n" };
	static char text[MiB + 1];
	char reply[ALLOCLAB_MESSAGE_MAX];
	size_t length = sprintf(text, "%s", good[random_below(seed, ARRAY_SIZE(good))]);
	const void *from = text;

	switch (random_below(seed, 8)) {
	case 0:
		from = (void *)(uintptr_t)bad_pointer(seed);
		break;
	case 1:
		length = PICK(seed, 4 * KiB, sizeof(text));
		memset(text, '#', 4 * KiB);
		break;
	case 2:
		length = sprintf(text, "alloc 9%llu%020d\n", random_next(seed), 0);
		break;
	default:
		text[random_below(seed, length)] =
			PICK(seed, 0, '%', '*', 0x80 | random_next(seed));
	}
	require(write(fd, from, length) == -1);
	/* Until this, a write that failed in mid-line would fail the next one too. */
	require(read(fd, reply, sizeof(reply)) >= 0);
}

static char *read_state(void)
{
	static const char *const files[] = { "stats", "extents", "../arenas", "../buddy/stats" };
	char *all;
	size_t size;
	FILE *out = open_memstream(&all, &size);

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		fputs(read_file(DEBUGFS "%s/%s", victim.arena.name, files[i]), out);
	fclose(out);
	return all;
}

TEST(each_malformed_call_gets_an_errno_and_changes_nothing)
{
	u64 seed = first_seed(), rounds = sized(3000, 1000000), reserved;
	struct client_file gone = create("buddy", KiB, 0);
	char *before __free(free) = NULL, *after __free(free) = NULL, *path __free(free) = NULL;
	int request_file;

	close(gone.fd);
	closed_id = gone.arena.id;
	victim = create("slab", 64 * KiB, ALLOCLAB_LEDGER);
	allocate_many(victim.fd, 20, 100);
	unbound = open_device();
	no_access = mmap(NULL, 4 * KiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	read_only = mmap(NULL, 4 * KiB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	path = xasprintf(DEBUGFS "%s/request", victim.arena.name);
	request_file = open(path, O_RDWR);
	assert_true(request_file >= 0);

	before = read_state();
	reserved = reserved_bytes();
	for (u64 i = 0; i < rounds; i++) {
		make_malformed_call(&seed);
		write_malformed_text(request_file, &seed);
	}
	printf("# %llu ioctls and as many writes\n", rounds);
	after = read_state();
	assert_string_equal(before, after);
	assert_int_equal(reserved_bytes(), reserved);
}
