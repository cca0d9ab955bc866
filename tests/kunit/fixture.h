/* SPDX-License-Identifier: GPL-2.0 */
/* An arena for a test, in either home, and short ways to put requests to it. */
#ifndef ALLOCLAB_TEST_FIXTURE_H
#define ALLOCLAB_TEST_FIXTURE_H

#include <kunit/test.h>

#include "core/batch.h"
#include "core/ledger.h"
#include "core/pointers.h"

/* What random runs multiply their lengths by. */
#ifndef EFFORT
#define EFFORT 1
#endif

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)

struct fixture {
	struct kunit *test;
	struct arena arena;
	struct client client;
	bool unchecked; /* do not run check() after each request */
};

/* A list of SPECs as the parameters of a case, which gets each in turn from spec_of(). */
#define SPEC_PARAMS(name, ...)                                     \
	static const char *const name##_specs[] = { __VA_ARGS__ }; \
	KUNIT_ARRAY_PARAM(name, name##_specs, describe_spec)

static inline void describe_spec(const char *const *spec, char *description)
{
	snprintf(description, KUNIT_PARAM_DESC_SIZE, "%s", *spec);
}

static inline const char *spec_of(struct kunit *test)
{
	return *(const char *const *)test->param_value;
}

/* Zeroed memory of any size, which lasts until the test ends. */
void *fixture_memory(struct kunit *test, u64 bytes);

struct plugin;

/* The plug-in stays registered until the test ends. */
void fixture_register(struct kunit *test, struct plugin *plugin);

/* These end the test if they fail. The arena lasts until fixture_close() or the test's end. */
struct fixture *fixture_plan(struct kunit *test, const struct arena_plan *plan);
struct fixture *fixture_open(struct kunit *test, const char *spec, u64 size); /* with a ledger */
void fixture_close(struct fixture *fixture);

/* Ends the test unless every invariant holds. */
void fixture_check(struct fixture *fixture);
/* Expects the check to fail, and returns its message. The string lasts until the test ends. */
const char *fixture_finding(struct fixture *fixture);
struct alloclab_stats fixture_stats(struct fixture *fixture);

#define REQUEST(...) ((struct alloclab_request){ .op = __VA_ARGS__ })

/* Runs one request, and then fixture_check(). */
struct alloclab_result fixture_request(struct fixture *fixture, struct alloclab_request request);
/* ask(fixture, ALLOC, .size = 20) */
#define ask(fixture, name, ...) fixture_request(fixture, REQUEST(ALLOCLAB_##name, __VA_ARGS__))

/* Requests that must succeed. */
struct alloclab_result must_succeed(struct fixture *fixture, struct alloclab_request request);
#define must(fixture, name, ...) must_succeed(fixture, REQUEST(ALLOCLAB_##name, __VA_ARGS__))
u64 must_alloc(struct fixture *fixture, u64 size);
void must_free(struct fixture *fixture, u64 block);

/* expect_status(fixture, NO_MEMORY, ALLOC, .size = MIB) */
#define expect_status(fixture, wanted, name, ...)                                               \
	KUNIT_EXPECT_EQ((fixture)->test,                                                        \
			fixture_request(fixture, REQUEST(ALLOCLAB_##name, __VA_ARGS__)).status, \
			ALLOCLAB_##wanted)

/* Sets `record` to each record of a walk, such as EXTENTS, in turn. */
#define for_each_record(record, fixture, kind) \
	for (u64 cursor = 0;                   \
	     arena_walk(&(fixture)->arena, ALLOCLAB_WALK_##kind, &cursor, &(record), 1);)

/* The extent that holds `offset`, as a walk gives it. */
struct alloclab_extent fixture_extent(struct fixture *fixture, u64 offset);
/* A digest of the extents, the free lists and the bitmaps. */
u64 fixture_digest(struct fixture *fixture);

/* A whole walk as debugfs shows it. The string lasts until the test ends. */
const char *fixture_dump(struct fixture *fixture, u32 kind);

#endif
