/* SPDX-License-Identifier: GPL-2.0 */
/* Testing allocators as modules, in a guest. */
#ifndef ALLOCLAB_LAB_IN_KERNEL_H
#define ALLOCLAB_LAB_IN_KERNEL_H

#include "course/lab/verdict.h"

struct kernel_job {
	const struct test *test;
	const char *module;
	struct verdict *verdict;
	struct steps steps;
};

int test_in_kernel(const struct kernel_job *jobs, size_t count, char *why);

#endif
