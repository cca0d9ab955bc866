/* SPDX-License-Identifier: GPL-2.0 */
/* Inside lab_check(): one submission's check, and the places where its tests can run. */
#ifndef ALLOCLAB_LAB_CHECKER_H
#define ALLOCLAB_LAB_CHECKER_H

#include "course/lab/trial.h"

struct checker {
	const struct lab *lab;
	const char *folder;
	const struct lab_options *options;
	VECTOR(const struct test *) tests; /* those to run */
	struct lab_report *report;
	/* Sums over the tests that are scored on utilisation, for the leaderboard. */
	double cost, utilisation;
	size_t measured;
	bool failed; /* any test, outright */
};

u64 checker_seed(const struct checker *checker, const struct test *test);
/* The next test to record. They are recorded in order. NULL after the last. */
const struct test *checker_next(const struct checker *checker);
/* Scores that test, and frees the verdict. */
void checker_record(struct checker *checker, struct verdict *verdict);

/* Each runs and records all of the tests. */
int check_plugins(struct checker *checker, char *why);
int check_guest_lab(struct checker *checker, char *why);

#endif
