/* SPDX-License-Identifier: GPL-2.0 */
/* One test of a lab, as lab.json gives it. docs/instructors.md describes each field. */
#ifndef ALLOCLAB_LAB_TEST_H
#define ALLOCLAB_LAB_TEST_H

#include <jansson.h>

#include "base/text.h"

enum test_kind {
	TEST_ALLOCATOR, /* requests, for a plug-in */
	TEST_COLLECTOR, /* a heap of objects, for a collector's phase */
	TEST_GUEST,	/* a shell command, in a guest */
};

/* What a collector's test has the student's code do. */
enum phase { PHASE_NONE, PHASE_MARK, PHASE_SWEEP, PHASE_MARK_SWEEP, PHASE_COPY };

/* A measure earns everything at `full` and nothing at `none`. Both are 0 if it is not scored. */
struct scale {
	double full;
	double none;
};

struct test {
	enum test_kind kind;
	const char *name;
	const char *cause; /* the likely one, if this is the first test to fail */
	double points;
	int hidden;

	/* For a plug-in, of either kind. */
	const char *file;
	size_t file_index; /* among the lab's files */
	json_t *script;
	const char *input;
	int thin;
	int limit;

	/* For an allocator. A collector may have a cost too. */
	u64 heap;
	int option;
	const char *model;
	int placement;
	struct scale cost;
	struct scale utilisation;

	/* For a collector. */
	enum phase phase;
	int objects;
	int chain;

	/* For a guest. */
	const char *run;
	json_t *needs;
	int warnings;

	json_t *json; /* holds the strings */
};

/* Keeps a reference to `json`, even on failure. */
int test_read(struct test *test, json_t *json, char *why);
bool is_plain_name(const char *name);

static inline bool is_scored(struct scale scale)
{
	return scale.full != scale.none;
}

#endif
