/* SPDX-License-Identifier: GPL-2.0 */
/* Running a lab's tests on a submission, and scoring it. */
#ifndef ALLOCLAB_CHECK_H
#define ALLOCLAB_CHECK_H

#include "course/lab/lab.h"
#include "format/symptom.h"

#define SYMPTOM_NAME_MAX 24

/* One scored test. */
struct lab_result {
	const char *name; /* the lab holds it */
	double score;
	double points;
	bool hidden;
	enum symptom symptom;
	char symptom_name[SYMPTOM_NAME_MAX]; /* its usual name, or one that a harness gave */
	char *output; /* for the student: UTF-8, bounded, with no control codes but newlines */
};

/* A column of the leaderboard. There are none if any test failed outright. */
struct lab_figure {
	const char *name;
	double value;
	bool lower_is_better;
};

struct lab_report {
	VECTOR(struct lab_result) results;
	VECTOR(struct lab_figure) figures; /* the first one ranks */
	double score;
	double points;
};

struct lab_options {
	u64 key;
	bool hidden;	  /* run the hidden tests too */
	bool in_kernel;	  /* run plug-ins as modules in a guest */
	const char *only; /* one test's name, or NULL */
	bool keep;	  /* leave each failure's shrunk script in the submission's folder */
	void (*progress)(const struct lab_result *result); /* may be NULL */
};

/*
 * Scores the lab->files in `folder`. Whatever is wrong with them, even their absence, is a result.
 * An error means that this machine or the lab's own data is at fault. It starts processes and
 * must not be called from several threads: to use more cores, fork.
 */
int lab_check(const struct lab *lab, const char *folder, const struct lab_options *options,
	      struct lab_report *report, char *why);
void lab_report_free(struct lab_report *report);

/* Boots the lab's guest with the submission built. Returns the status of `command` or a shell. */
int lab_shell(const struct lab *lab, const char *folder, const char *const *command, char *why);
/* In a guest: runs the tests that lab_check() sent there, from this one on. */
int lab_serve(size_t first, char *why);

#endif
