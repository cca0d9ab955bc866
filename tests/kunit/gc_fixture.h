/* SPDX-License-Identifier: GPL-2.0 */
/* What the collectors' suites share: the specs to try, and requests that must succeed. */
#ifndef ALLOCLAB_TEST_GC_FIXTURE_H
#define ALLOCLAB_TEST_GC_FIXTURE_H

#include "core/gc/gc.h"
#include "fixture.h"

#define NIL ALLOCLAB_NONE

#define ALL_COLLECTORS "refcount", "marksweep", "copying", "compact", "incremental", "generational"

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
