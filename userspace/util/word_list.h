/* SPDX-License-Identifier: GPL-2.0 */
/* A list of strings that it owns, in the form that exec takes: always ended by NULL. */
#ifndef ALLOCLAB_UTIL_WORD_LIST_H
#define ALLOCLAB_UTIL_WORD_LIST_H

#include "util/memory.h"

typedef VECTOR(char *) words_t;

__printf(2, 3) void words_add(words_t *words, const char *format, ...);
/* `more` ends with NULL, and may be NULL. */
void words_extend(words_t *words, const char *const *more);
bool words_have(const words_t *words, const char *word);
void words_free(words_t *words);
DEFINE_FREE(words, words_t, words_free(&_T))

static inline const char *const *words_of(const words_t *words)
{
	return (const char *const *)words->items;
}

#define for_each_word(word, list) \
	for (const char *const *word = (const char *const *)(list); word && *word; word++)

#endif
