/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Labs: reading one from its data files, and handing it out. A lab is a folder:
 *
 *   lab.json     its title, the files that a student hands in, and its tests
 *   solution/    those files, solved; the skeletons are made from them
 *   harness/     what its guest tests are built and run with
 *   hidden/      tests.json and whatever else students must not see
 */
#ifndef ALLOCLAB_LAB_H
#define ALLOCLAB_LAB_H

#include <jansson.h>

#include "course/lab/test.h"
#include "util/files.h"
#include "util/word_list.h"

#define LABS		 "userspace/course/labs" /* the shipped ones, in the project's tree */
#define LAB_HIDDEN_TESTS "hidden/tests.json"

struct lab {
	char *name;
	char *folder; /* absolute */
	const char *title;
	const char **files; /* what a student hands in; ends with NULL */
	size_t file_count;
	const char **given; /* what a student gets besides; ends with NULL */
	const char *kernel; /* the guest that its tests boot, or NULL if they need none */
	bool leaderboard;
	double points; /* of all its tests, hidden ones included */
	VECTOR(struct test) tests;
	json_t *data;	 /* holds all the strings */
	json_t *visible; /* lab.json, less any hidden tests in it */
};

/* `name` is a shipped lab's, or the path of a lab's folder. */
int lab_load(struct lab *lab, const char *name, char *why);
void lab_free(struct lab *lab);
DEFINE_FREE(loaded_lab, struct lab, lab_free(&_T))
/* Adds the names of the shipped labs, in the course's order. */
int lab_names(words_t *names, char *why);
bool lab_has_test(const struct lab *lab, const char *name);
/* The path of a file that lab.json names: the lab's own if it has one, or else the project's. */
char *lab_path(const struct lab *lab, const char *name);

/* The path of the reference solution of one of lab->files. A student edition has no such file. */
char *lab_solution(const struct lab *lab, const char *file);
/* solution/FILE; or skeleton/FILE in a student edition, which has no other. */
char *lab_source_name(const struct lab *lab, const char *file);
/* The text that a student starts that file from, or NULL. The caller frees all three. */
char *lab_skeleton(const struct lab *lab, const char *file, char *why);
/*
 * The solution, but that its Nth marked part acts as the skeleton's while `planted` is N. The
 * parts must be C statements. The caller frees it; NULL on failure.
 */
char *lab_switched(const struct lab *lab, const char *file, char *why);

/* Gives a student the lab's files, and leaves alone any that exist. Tells `out` of each. */
int lab_start(const struct lab *lab, const char *folder, FILE *out, char *why);
/* The lab that was started in a folder. */
int lab_load_started(struct lab *lab, const char *folder, char *why);
/* Writes the student edition in a new folder, with `count` more labs. */
int lab_export(const char *folder, char *const *extra, int count, char *why);

/* Reads a course's secret. With no file (NULL), the key is 0. */
int lab_key(const char *path, u64 *key, char *why);
/* The seed for a test's name, a student's id or the like. It does not give the key away. */
u64 lab_seed(u64 key, const char *name);

#endif
