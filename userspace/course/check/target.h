/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest lab builds from a submission: programs, modules and eBPF objects. */
#ifndef ALLOCLAB_CHECK_TARGET_H
#define ALLOCLAB_CHECK_TARGET_H

#include "course/check/check.h"
#include "plugin/sandbox.h"

struct target {
	const char *name; /* of its file in the sandbox too */
	struct sandbox sandbox;
	enum symptom symptom; /* set if it did not build */
	char *messages;
};

/*
 * Makes what the lab's `builds` call `name`. A fault in the submission sets target->symptom, and
 * is no error. Call target_free() in any case.
 */
int target_build(struct target *target, const struct lab *lab, const char *folder, const char *name,
		 char *why);
void target_free(struct target *target);

#endif
