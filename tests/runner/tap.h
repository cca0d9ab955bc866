/* SPDX-License-Identifier: GPL-2.0 */
/* Counting the results in TAP, as Bats, cmocka and Node print it, and in KUnit's nested KTAP. */
#ifndef ALLOCLAB_TESTS_TAP_H
#define ALLOCLAB_TESTS_TAP_H

#include <stdbool.h>
#include <stdio.h>

struct tally {
	unsigned int passed, failed, skipped;
	bool broken; /* it bailed out, or gave no plan, or not the results that it planned */
};

struct tally tap_count(FILE *output);

#endif
