/* SPDX-License-Identifier: GPL-2.0 */
/* The files that get graded, picked from all that a student handed in. */
#ifndef ALLOCLAB_GRADE_HANDIN_H
#define ALLOCLAB_GRADE_HANDIN_H

#include "course/grade/names.h"
#include "course/grade/roster.h"

struct chosen {
	char *path; /* NULL if nothing was like this file */
	struct content content;
	enum likeness likeness;
	char *other_path; /* another file, which differs, and might have been meant */
};

struct handin {
	const struct lab *lab;
	struct chosen *files; /* one for each of lab->files */
	json_t *flags;	      /* for the instructor: each flag's word, with a sentence on it */
};

/* Whatever is wrong with the submission becomes a flag. */
void handin_gather(struct handin *handin, const struct lab *lab,
		   const struct submission *submission);
void handin_free(struct handin *handin);

__printf(3, 4) void handin_flag(struct handin *handin, const char *flag, const char *format, ...);

#endif
