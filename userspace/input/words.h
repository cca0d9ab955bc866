/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a line, and a table that gives each distinct word a number. */
#ifndef ALLOCLAB_INPUT_WORDS_H
#define ALLOCLAB_INPUT_WORDS_H

#include "input/step.h"
#include "util/word_list.h"

static inline const char *skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
		at++;
	return at;
}

/* Takes the next word from *rest. A word ends at a blank, a `#` or an `=`. */
struct word next_word(const char **rest);

/* Words by number, from 0 in the order of their first appearance. Starts zeroed. */
struct dictionary {
	struct map numbers; /* by hash */
	words_t words;
};

/* The word's number, or NO_NAME. */
u32 dictionary_find(const struct dictionary *dictionary, struct word word);
/* The word's number, which is new if the word is. */
u32 dictionary_add(struct dictionary *dictionary, struct word word);
void dictionary_destroy(struct dictionary *dictionary);

#endif
