// SPDX-License-Identifier: GPL-2.0
/*
 * A worker's batch in a collector's arena. It has roots of its own, stamps each new object, links
 * objects, and reads the stamps back while other workers' requests collect and move them.
 */
#include "stress.h"

struct plan {
	struct alloclab_request requests[BATCH];
	u64 expected[BATCH]; /* what a load must give */
	u32 count;
};

/* The root after a worker's others is for following a link. */
static u64 root_of(const struct session *session, u32 index)
{
	return session->worker * (HELD + 1) + index;
}

static void add(struct plan *plan, u8 op, u64 root, u64 second, u64 third)
{
	plan->requests[plan->count++] =
		(struct alloclab_request){ op, .root = root, .source = second, .slot = third };
}

static void expect_stamp(struct plan *plan, u64 root, u64 stamp)
{
	plan->expected[plan->count] = stamp;
	add(plan, ALLOCLAB_LOAD, root, 0, 0);
}

static void replace(struct session *session, struct plan *plan, u32 index)
{
	u64 bytes = 8 + random_below(&session->seed, 100),
	    refs = 1 + random_below(&session->seed, 3);

	session->held[index] = (struct item){ .stamp = next_stamp(session) };
	add(plan, ALLOCLAB_NEW, root_of(session, index), bytes, refs);
	add(plan, ALLOCLAB_STORE, root_of(session, index), session->held[index].stamp, 0);
	__atomic_fetch_add(&session->target->allocs, 1, __ATOMIC_RELAXED);
}

static void link_to_another(struct session *session, struct plan *plan, u32 index)
{
	u32 other = random_below(&session->seed, HELD);
	u64 stamp = session->held[other].stamp;

	/* Plain reference counts would leak a cycle, so there a link goes to an older object. */
	if (!strcmp(session->target->file.arena.spec, "refcount") &&
	    stamp >= session->held[index].stamp)
		return;
	session->held[index].child = stamp;
	add(plan, ALLOCLAB_SET, root_of(session, index),
	    stamp ? root_of(session, other) : ALLOCLAB_NONE, 0);
}

static void inspect(struct session *session, struct plan *plan, u32 index)
{
	expect_stamp(plan, root_of(session, index), session->held[index].stamp);
	if (!session->held[index].child)
		return;
	add(plan, ALLOCLAB_GET, root_of(session, HELD), root_of(session, index), 0);
	expect_stamp(plan, root_of(session, HELD), session->held[index].child);
}

static void plan_churn(struct session *session, struct plan *plan)
{
	while (plan->count < BATCH / 2) {
		u32 index = random_below(&session->seed, HELD),
		    choice = random_below(&session->seed, 8);

		if (!session->held[index].stamp || choice < 4)
			replace(session, plan, index);
		else if (choice < 6)
			link_to_another(session, plan, index);
		else
			inspect(session, plan, index);
	}
	if (!random_below(&session->seed, 100))
		add(plan, PICK(&session->seed, ALLOCLAB_COLLECT, ALLOCLAB_STEP), 0, 500, 0);
}

u32 churn_objects(struct session *session, bool last)
{
	struct alloclab_result results[BATCH];
	struct plan plan = { 0 };

	for (u32 i = 0; last && i <= HELD; i++)
		add(&plan, ALLOCLAB_LET, root_of(session, i), ALLOCLAB_NONE, 0);
	if (!last)
		plan_churn(session, &plan);
	require(run_batch(session->target->file.fd, plan.requests, results, plan.count) ==
		plan.count);
	for (u32 i = 0; i < plan.count; i++) {
		if (results[i].status)
			printf("# %s: op %u gave status %u\n", session->target->file.arena.spec,
			       plan.requests[i].op, results[i].status);
		require(results[i].status == ALLOCLAB_OK);
		require(plan.requests[i].op != ALLOCLAB_LOAD ||
			results[i].value == plan.expected[i]);
	}
	return plan.count;
}
