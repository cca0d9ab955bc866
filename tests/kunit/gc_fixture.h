/* SPDX-License-Identifier: GPL-2.0 */
/* What the collectors' suites share: the specs to try, and requests that must succeed. */
#ifndef ALLOCLAB_TEST_GC_FIXTURE_H
#define ALLOCLAB_TEST_GC_FIXTURE_H

#include "core/gc/gc.h"
#include "fixture.h"

#define NIL ALLOCLAB_NONE

static inline void describe_spec(const char *const *spec, char *description)
{
	snprintf(description, KUNIT_PARAM_DESC_SIZE, "%s", *spec);
}

#define THE_SIX "refcount", "marksweep", "copying", "compact", "incremental", "generational"

static inline const char *spec_of(struct kunit *test)
{
	return *(const char *const *)test->param_value;
}

static inline struct alloclab_result succeed(struct fixture *f, struct alloclab_request request)
{
	struct alloclab_result result = fixture_request(f, request);

	if (result.status != ALLOCLAB_OK)
		KUNIT_ASSERT_EQ_MSG(f->test, result.status, ALLOCLAB_OK, "op %u", request.op);
	return result;
}

#define must(f, name, ...) \
	succeed(f, (struct alloclab_request){ .op = ALLOCLAB_##name, __VA_ARGS__ })

/* These three give the offset of the object that is now in the root. */
static inline u64 must_new(struct fixture *f, u64 root, u64 refs, u64 bytes)
{
	return must(f, NEW, .root = root, .refs = refs, .size = bytes).offset;
}

static inline u64 must_let(struct fixture *f, u64 root, u64 source)
{
	return must(f, LET, .root = root, .source = source).offset;
}

static inline u64 must_get(struct fixture *f, u64 root, u64 source, u64 slot)
{
	return must(f, GET, .root = root, .source = source, .slot = slot).offset;
}

static inline void must_set(struct fixture *f, u64 root, u64 slot, u64 source)
{
	must(f, SET, .root = root, .slot = slot, .source = source);
}

static inline u64 where_is(struct fixture *f, u64 root)
{
	return must_let(f, root, root);
}

#endif
