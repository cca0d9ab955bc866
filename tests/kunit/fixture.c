// SPDX-License-Identifier: GPL-2.0
/* Makes and drives the arenas of the core's suites. */
#include "fixture.h"

#include "format/dump.h"
#include "core/plugin/adapter.h"
#include "base/random.h"

#define DUMP_BYTES (16 * KIB)

struct owned {
	u64 bytes;
	u64 memory[];
};

static void release_memory(void *context)
{
	struct owned *owned = context;

	env_free(owned, sizeof(*owned) + owned->bytes);
}

void *fixture_memory(struct kunit *test, u64 bytes)
{
	struct owned *owned = env_alloc(sizeof(*owned) + bytes);

	KUNIT_ASSERT_NOT_NULL(test, owned);
	owned->bytes = bytes;
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_memory, owned), 0);
	return owned->memory;
}

static void release_arena(void *context)
{
	struct arena *arena = context;
	void *memory = arena->memory;
	u64 size = arena->size;

	arena_destroy(arena);
	env_free(memory, size);
}

struct fixture *fixture_plan(struct kunit *test, const struct arena_plan *plan)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);
	char why[ALLOCLAB_MESSAGE_MAX] = "no memory";
	void *memory = env_alloc(plan->size);
	int error = fixture && memory ? arena_init(&fixture->arena, plan, memory, why) : -ENOMEM;

	if (error)
		env_free(memory, plan->size);
	KUNIT_ASSERT_EQ_MSG(test, error, 0, "%s: %s", plan->spec, why);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_arena, &fixture->arena), 0);
	fixture->test = test;
	/* With percpu=on, only a caller that stays on one CPU gets the same offsets each time. */
	set_cpus_allowed_ptr(current, cpumask_of(raw_smp_processor_id()));
	return fixture;
}

struct fixture *fixture_open(struct kunit *test, const char *spec, u64 size)
{
	return fixture_plan(test,
			    &(struct arena_plan){ .spec = spec, .size = size, .ledger = true });
}

void fixture_close(struct fixture *fixture)
{
	kunit_release_action(fixture->test, release_arena, &fixture->arena);
}

static void unregister(void *plugin)
{
	plugin_unregister(plugin);
}

void fixture_register(struct kunit *test, struct plugin *plugin)
{
	KUNIT_ASSERT_EQ(test, plugin_register(plugin), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, unregister, plugin), 0);
}

void fixture_check(struct fixture *fixture)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	KUNIT_ASSERT_TRUE_MSG(fixture->test, arena_check(&fixture->arena, why), "%s", why);
}

const char *fixture_finding(struct fixture *fixture)
{
	char *why = fixture_memory(fixture->test, ALLOCLAB_MESSAGE_MAX);

	KUNIT_EXPECT_FALSE(fixture->test, arena_check(&fixture->arena, why));
	return why;
}

struct alloclab_stats fixture_stats(struct fixture *fixture)
{
	struct alloclab_stats stats;

	arena_stats(&fixture->arena, &stats);
	return stats;
}

struct alloclab_result fixture_request(struct fixture *fixture, struct alloclab_request request)
{
	struct alloclab_result result;

	arena_request(&fixture->arena, &fixture->client, &request, &result);
	if (!fixture->unchecked)
		fixture_check(fixture);
	return result;
}

struct alloclab_result must_succeed(struct fixture *fixture, struct alloclab_request request)
{
	struct alloclab_result result = fixture_request(fixture, request);

	KUNIT_ASSERT_EQ_MSG(fixture->test, result.status, ALLOCLAB_OK, "op %u on %llu, size %llu",
			    request.op, request.block, request.size);
	return result;
}

u64 must_alloc(struct fixture *fixture, u64 size)
{
	return must(fixture, ALLOC, .size = size).offset;
}

void must_free(struct fixture *fixture, u64 block)
{
	must(fixture, FREE, .block = block);
}

struct alloclab_extent fixture_extent(struct fixture *fixture, u64 offset)
{
	union alloclab_record record;

	KUNIT_ASSERT_EQ(fixture->test,
			arena_walk(&fixture->arena, ALLOCLAB_WALK_EXTENTS, &offset, &record, 1), 1);
	return record.extent;
}

u64 fixture_digest(struct fixture *fixture)
{
	union alloclab_record record;
	u64 digest = 0;

	for (u32 kind = ALLOCLAB_WALK_EXTENTS; kind <= ALLOCLAB_WALK_GROUPS; kind++)
		for (u64 cursor = 0; arena_walk(&fixture->arena, kind, &cursor, &record, 1);)
			digest = random_stir(digest, &record, sizeof(record));
	return digest;
}

const char *fixture_dump(struct fixture *fixture, u32 kind)
{
	struct text text = text_in(fixture_memory(fixture->test, DUMP_BYTES), DUMP_BYTES);
	struct dump dump = { .kind = kind };
	union alloclab_record record;
	u64 cursor = 0;

	while (arena_walk(&fixture->arena, kind, &cursor, &record, 1))
		dump_record(&dump, &record, &text);
	dump_record(&dump, NULL, &text);
	return text.buffer;
}
