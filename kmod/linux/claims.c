// SPDX-License-Identifier: GPL-2.0
/*
 * Lets the clients of one collector keep out of one another's roots.
 *
 * A root's number means the same to every client, and any may assign to any root. A client that
 * wants roots of its own claims some that are nil. While it stays, nobody else is given them; once
 * it has gone, those that hold an object are passed over because they are not nil.
 */
#include <linux/bitmap.h>

#include "core/gc/gc.h"
#include "session.h"

struct root_claims {
	struct list_head link; /* in its arena's `claims` */
	DECLARE_BITMAP(roots, ALLOCLAB_MAX_ROOTS);
};

static bool is_vacant(struct kernel_arena *arena, u64 root)
{
	const struct root_claims *claims;

	lock_assert_held(&arena->core.lock);
	if (root % GC_WORK_PER_YIELD == 0)
		cond_resched();
	list_for_each_entry(claims, &arena->claims, link)
		if (test_bit(root, claims->roots))
			return false;
	return !gc_root(&gc_of(arena->core.heap)->mutator, root);
}

static long claim_locked(struct session *session, struct alloclab_ioc_claim *claim)
{
	struct kernel_arena *arena = session->arena;
	u64 root;

	if (!session->claims) {
		session->claims = env_alloc(sizeof(*session->claims));
		if (!session->claims)
			return -ENOMEM;
		list_add(&session->claims->link, &arena->claims);
	}
	while (claim->first < ALLOCLAB_MAX_ROOTS && !is_vacant(arena, claim->first))
		claim->first++;
	for (root = claim->first; root - claim->first < claim->count; root++) {
		if (root >= ALLOCLAB_MAX_ROOTS || !is_vacant(arena, root))
			break;
		__set_bit(root, session->claims->roots);
	}
	return root - claim->first;
}

long session_claim_roots(struct session *session, struct alloclab_ioc_claim *claim)
{
	struct arena_lock *lock = &session->arena->core.lock;
	long count;

	lock_at_length(lock);
	count = claim_locked(session, claim);
	unlock_at_length(lock);
	return count;
}

void session_release_roots(struct session *session)
{
	struct arena_lock *lock = &session->arena->core.lock;

	lock_at_length(lock);
	list_del(&session->claims->link);
	unlock_at_length(lock);
	env_free(session->claims, sizeof(*session->claims));
}
