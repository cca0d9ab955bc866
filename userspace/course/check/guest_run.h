/* SPDX-License-Identifier: GPL-2.0 */
/* Running tests in a guest, which any of them may bring down. */
#ifndef ALLOCLAB_CHECK_GUEST_RUN_H
#define ALLOCLAB_CHECK_GUEST_RUN_H

#include "course/check/verdict.h"
#include "guest/vm.h"

struct guest_run {
	struct vm_options options;
	/* It gets one more argument: the index of the test to start at. */
	const char *const *command;
	VECTOR(struct verdict *) verdicts;
	/* Fills in verdicts from one boot's output, and returns the first that is unfinished. */
	size_t (*read)(const struct guest_run *run, size_t first, char *output);
};

/*
 * Boots once, and again after each panic or hang, which fails only the test that it came in.
 * A busy host can stall a guest, so a stall or a hang counts only if it comes again.
 */
int guest_run_tests(const struct guest_run *run, char *why);

#endif
