// SPDX-License-Identifier: GPL-2.0
/* Claims roots for names, and finds a name from its root. */
#include "run/roots.h"

#include "base/text.h"
#include "lib/alloclab_gc.h"

static u32 names_up_to(u32 name)
{
	return name == NO_NAME ? 0 : name + 1;
}

static u32 names_in(const struct step *steps, size_t count)
{
	u32 names = 0;

	for (const struct step *step = steps; step < steps + count; step++) {
		if (step->op > ALLOCLAB_REALLOC && step->op < ALLOCLAB_COLLECT)
			names = max(names, names_up_to(step->name));
		if (step_has_source(step))
			names = max(names, names_up_to(step->source));
	}
	return names;
}

int roots_claim(struct roots *roots, struct alloclab *lab, const struct step *steps, size_t count,
		char *why)
{
	u32 names = roots->shared ? names_in(steps, count) : 0;
	int got = 1;

	while (roots->claimed.count < names && got > 0) {
		size_t have = roots->claimed.count;
		u64 first = have ? roots->claimed.items[have - 1] + 1 : 0;

		got = alloclab_claim_roots(lab, &first, names - have);
		for (int i = 0; i < got; i++)
			*vector_push(&roots->claimed) = first + i;
	}
	return got < 0 ? explain(why, got, "cannot claim roots: %s", strerror(-got)) : 0;
}

static int compare_roots(const void *wanted, const void *root)
{
	u64 left = *(const u64 *)wanted, right = *(const u32 *)root;

	return (left > right) - (left < right);
}

u32 name_of_root(const struct roots *roots, u64 root)
{
	const u32 *found = NULL;

	if (!roots->shared)
		return root;
	if (roots->claimed.count)
		found = bsearch(&root, roots->claimed.items, roots->claimed.count, sizeof(u32),
				compare_roots);
	return found ? found - roots->claimed.items : NO_NAME;
}
