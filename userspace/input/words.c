// SPDX-License-Identifier: GPL-2.0
/* Splits lines into words, and numbers the words. */
#include "input/words.h"

struct word next_word(const char **rest)
{
	const char *start = skip_blanks(*rest), *end = start;

	while (*end && *end != '#' && *end != '=' && skip_blanks(end) == end)
		end++;
	*rest = end;
	return (struct word){ start, end - start };
}

/* FNV-1a, less a bit so that it is never the one key that a map refuses. */
static u64 hash(struct word word)
{
	u64 sum = 0xcbf29ce484222325ULL;

	for (size_t i = 0; i < word.length; i++)
		sum = (sum ^ (u8)word.text[i]) * 0x100000001b3ULL;
	return sum >> 1;
}

/* Words with one hash take the keys that follow it. Leaves *key at the word's, or a free one. */
static u32 search(const struct dictionary *dictionary, struct word word, u64 *key)
{
	const u32 *number;

	for (*key = hash(word); (number = map_find(&dictionary->numbers, *key)); ++*key) {
		const char *known = dictionary->words.items[*number];

		if (!strncmp(known, word.text, word.length) && !known[word.length])
			return *number;
	}
	return NO_NAME;
}

u32 dictionary_find(const struct dictionary *dictionary, struct word word)
{
	u64 key;

	return search(dictionary, word, &key);
}

u32 dictionary_add(struct dictionary *dictionary, struct word word)
{
	u64 key;
	u32 number = search(dictionary, word, &key);

	if (number != NO_NAME)
		return number;
	number = dictionary->words.count;
	if (!number)
		dictionary->numbers = MAP_OF(u32);
	*vector_push(&dictionary->words) = must(strndup(word.text, word.length));
	*(u32 *)xmap_insert(&dictionary->numbers, key) = number;
	return number;
}

void dictionary_destroy(struct dictionary *dictionary)
{
	words_free(&dictionary->words);
	map_destroy(&dictionary->numbers);
}
