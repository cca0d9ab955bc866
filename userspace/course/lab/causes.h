/* SPDX-License-Identifier: GPL-2.0 */
/* What usually lies behind a symptom. */
#ifndef ALLOCLAB_LAB_CAUSES_H
#define ALLOCLAB_LAB_CAUSES_H

#include "course/lab/test.h"

/* `first` is the earliest test of the same file that failed before this one, or NULL. */
void tell_cause(const char *symptom, const struct test *test, const struct test *first, FILE *out);

#endif
