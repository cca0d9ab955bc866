/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that a lab declares. Whatever else lies in its folder is no part of it, and goes
 * nowhere. Each name is one that lab_path() takes.
 */
#ifndef ALLOCLAB_LAB_CONTENTS_H
#define ALLOCLAB_LAB_CONTENTS_H

#include "course/lab/lab.h"

#define CONTENTS_LIMIT (64U << 20) /* of one file */

/* Adds the handout, the given files and what the visible tests use. lab.json is not among them. */
void lab_list_public(const struct lab *lab, words_t *names);
/* Adds all that marks rest on: those, lab.json, the solutions and the hidden tests. */
void lab_list_all(const struct lab *lab, words_t *names);
/* The handout's name, which the caller frees; or NULL. */
char *lab_handout(const struct lab *lab);

/* Reads a file that students will get, unless it is a solution or a link to some other file. */
int read_public(const char *path, struct content *content, char *why);
/* The same for one of a lab's names, which also may not lead into hidden/. */
int lab_read_public(const struct lab *lab, const char *name, struct content *content, char *why);

#endif
