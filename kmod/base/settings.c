// SPDX-License-Identifier: GPL-2.0
/* Reading and writing settings. */
#include "base/settings.h"

/* ---- Writing ---- */

void setting_format_value(const struct setting *setting, u64 value, struct text *text)
{
	if (setting->choices)
		text_add(text, "%s", setting->choices[value]);
	else if (value == SETTING_UNSET)
		text_add(text, "N");
	else
		text_add_size(text, value);
}

void setting_format(const struct setting *setting, struct text *text)
{
	text_add(text, "%s=", setting->name);
	setting_format_value(setting, setting->preset, text);
	for (u32 i = 0; setting->choices && setting->choices[i]; i++)
		if (i != setting->preset)
			text_add(text, "|%s", setting->choices[i]);
}

/* ---- Reading ---- */

/* The text up to any of `ends`, less the spaces around it. Leaves *rest at that end. */
static struct word take_word(const char **rest, const char *ends)
{
	struct word word;

	*rest += strspn(*rest, " \t");
	word = (struct word){ *rest, strcspn(*rest, ends) };
	*rest += word.length;
	while (word.length && isspace((u8)word.text[word.length - 1]))
		word.length--;
	return word;
}

static int find_setting(const struct setting_list *list, struct word key, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	const char *separator = "; its options are ";

	text_add(&text, "%s has no option '%.*s'", list->owner, QUOTE(key));
	for (int i = 0; i < SETTING_LIST_MAX; i++) {
		const struct setting *setting = list->settings[i];

		if (!setting)
			continue;
		if (word_is(key.text, key.length, setting->name))
			return i;
		text_add(&text, "%s%s", separator, setting->name);
		separator = ", ";
	}
	return -EINVAL;
}

static int parse_value(const struct setting *setting, struct word word, u64 *value, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);

	text_add(&text, "%s cannot be '%.*s'; it takes ", setting->name, QUOTE(word));
	if (setting->choices) {
		for (*value = 0; setting->choices[*value]; ++*value) {
			if (word_is(word.text, word.length, setting->choices[*value]))
				return 0;
			text_add(&text, "%s%s", *value ? ", " : "", setting->choices[*value]);
		}
		return -EINVAL;
	}
	if (!parse_size(word.text, word.length, value) && *value >= setting->least &&
	    *value <= setting->most && (!setting->pow2 || is_power_of_2(*value)))
		return 0;
	text_add(&text, "a %s from ", setting->pow2 ? "power of two" : "number");
	text_add_size(&text, setting->least);
	text_add(&text, " to ");
	text_add_size(&text, setting->most);
	return -EINVAL;
}

int settings_parse(const struct setting_list *list, const char *rest, u64 *values, char *why)
{
	u32 given = 0;

	while (*rest++) {
		struct word key = take_word(&rest, "=,");
		int index;

		if (!key.length && *rest != '=')
			continue;
		index = find_setting(list, key, why);
		if (index < 0)
			return index;
		if (given & 1U << index)
			return explain(why, -EINVAL, "%.*s is given twice", QUOTE(key));
		given |= 1U << index;
		rest += *rest == '=';
		if (parse_value(list->settings[index], take_word(&rest, ","), &values[index], why))
			return -EINVAL;
	}
	return 0;
}

const char *settings_take_name(const char **rest, int *length)
{
	struct word name = take_word(rest, ":");

	*length = name.length;
	return name.text;
}
