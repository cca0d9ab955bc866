/* SPDX-License-Identifier: GPL-2.0 */
/* An INPUT that can be read many times, even if it is a pipe. */
#ifndef ALLOCLAB_COMPARE_INPUT_H
#define ALLOCLAB_COMPARE_INPUT_H

#include "input/read/source.h"

/* Starts zeroed but for the first two. */
struct input {
	const char *name;
	bool streamed; /* a pipe is not to be kept, and so can be read only once */

	bool noted; /* its oddities have been reported */
	FILE *copy; /* of all that has been taken from `pipe` */
	int pipe;
	bool copied; /* to its end */

	/* Known once it has been opened. */
	bool objects;
	bool script;
	bool recorded;
};

/*
 * Reads it from its start, and sees that it suits the arena; close the source even if it does not.
 * Only the first source that is not SOURCE_QUIET reports its oddities.
 */
int input_open_for(struct input *input, bool collected, unsigned int flags, struct source **source,
		   char *why);
/* Opens it just to learn what it is. */
int input_peek(struct input *input, char *why);
bool input_can_reopen(const struct input *input);
/* The name as messages give it. */
const char *input_name(const struct input *input);
void input_close(struct input *input);

#endif
