/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a line, and a table that gives each distinct word a number. */
#ifndef ALLOCLAB_TRACE_WORDS_H
#define ALLOCLAB_TRACE_WORDS_H

#include "input/step.h"

struct word {
	const char *text;
	size_t length; /* 0 if the line had no more */
};

/* The arguments for "%.*s", cut to a length that leaves room for the rest of a message. */
#define QUOTE(word) (int)((word).length < 70 ? (word).length : 70), (word).text

static inline const char *skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
		at++;
	return at;
}

/* Takes the next word from *rest. A word ends at a blank, a `#` or an `=`. */
struct word next_word(const char **rest);

/* Reads digits of base 10 or 16, or of 16 after 0x, and moves *rest past them. */
bool take_number(const char **rest, unsigned int base, u64 *number);

/* Words by number, from 0 in the order of their first appearance. Starts zeroed. */
struct dictionary {
	struct map numbers; /* by hash */
	VECTOR(char *) words;
};

/* The word's number, or NO_NAME. */
u32 dictionary_find(const struct dictionary *dictionary, struct word word);
/* The word's number, which is new if the word is. */
u32 dictionary_add(struct dictionary *dictionary, struct word word);
void dictionary_destroy(struct dictionary *dictionary);

#endif
