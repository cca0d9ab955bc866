/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which root each name stands for, under a collector. In an arena of one's own, a name is its
 * root's number. In a named one other clients have roots too, so each name has to claim one.
 */
#ifndef ALLOCLAB_RUN_ROOTS_H
#define ALLOCLAB_RUN_ROOTS_H

#include "lib/alloclab.h"
#include "input/step.h"

struct roots {
	bool shared;
	VECTOR(u32) claimed; /* by name, and so in rising order */
};

/* Sees that the names in these steps have roots. A name for which none is left gets a bad one. */
int roots_claim(struct roots *roots, struct alloclab *lab, const struct step *steps, size_t count,
		char *why);

static inline u64 root_of_name(const struct roots *roots, u32 name)
{
	if (!roots->shared)
		return name;
	return name < roots->claimed.count ? roots->claimed.items[name] : ALLOCLAB_MAX_ROOTS;
}

/* NO_NAME for another client's root. */
u32 name_of_root(const struct roots *roots, u64 root);

#endif
