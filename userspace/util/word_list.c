// SPDX-License-Identifier: GPL-2.0
/* Lists of strings, in the form that exec takes. */
#include "util/word_list.h"

void words_add(words_t *words, const char *format, ...)
{
	va_list arguments;
	char *word;

	va_start(arguments, format);
	if (vasprintf(&word, format, arguments) < 0)
		word = NULL;
	va_end(arguments);
	vector_reserve(words, words->count + 2);
	words->items[words->count++] = must(word);
	words->items[words->count] = NULL;
}

void words_extend(words_t *words, const char *const *more)
{
	for_each_word(word, more)
		words_add(words, "%s", *word);
}

bool words_have(const words_t *words, const char *word)
{
	for_each_word(held, words->items)
		if (!strcmp(*held, word))
			return true;
	return false;
}

void words_free(words_t *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
	*words = (words_t){ 0 };
}
