/* SPDX-License-Identifier: GPL-2.0 */
/* Inside lab_check(): one submission's check, and the places where its tests can run. */
#ifndef ALLOCLAB_CHECK_CHECKER_H
#define ALLOCLAB_CHECK_CHECKER_H

#include "course/check/verdict.h"
#include "plugin/remote.h"

struct checker {
	const struct lab *lab;
	const char *folder;
	const struct lab_options *options;
	VECTOR(struct verdict) verdicts; /* one for each test to run */
	struct lab_report *report;
	/* Sums over the tests that are scored on utilisation, for the leaderboard. */
	double cost, utilisation;
	size_t measured;
	bool failed; /* any test, outright */
};

u64 checker_seed(const struct checker *checker, const struct test *test);
/* Scores a verdict, and adds it to the report. They are recorded in order. */
void checker_record(struct checker *checker, const struct verdict *verdict);

/* Each runs and records all of the tests. */
int check_plugins(struct checker *checker, char *why);
int check_guest_lab(struct checker *checker, char *why);
/* Fills in the verdicts. `modules` has the path of each file's module, or NULL if it has none. */
int test_in_kernel(struct checker *checker, const char *const *modules, char *why);

/*
 * Each runs one test's steps, and if they fail, shrinks them in place. It returns 0 unless the lab
 * or the machine is at fault. `plugin` is the registered plug-in for test->file; or NULL in a
 * guest, where its module is loaded.
 */
int test_allocator(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		   struct verdict *verdict, char *why);
int test_collector(const struct test *test, struct remote_plugin *plugin, struct steps *steps,
		   struct verdict *verdict, char *why);

#endif
