// SPDX-License-Identifier: GPL-2.0
/* Reading and writing a SPEC. */
#include "core/registry.h"

static const struct setting shared_settings[SPEC_VALUES - MAX_SETTINGS] = {
	{ "align", "every payload starts at a multiple of this", .least = 1, .most = 1 << 20,
	  .pow2 = true, .preset = 16 },
	{ "guard", "red zones, poison and a quarantine, to catch misuse", OFF_ON },
	{ "percpu", "a cache of free blocks for each CPU", OFF_ON },
	{ "cache", "with percpu=on, the most bytes that one CPU keeps", .most = 1 << 30,
	  .preset = SETTING_UNSET, .preset_help = "an eighth of the arena, up to 32M" },
};

const struct setting *spec_setting(const struct allocator *allocator, u32 index)
{
	if (index >= SPEC_PERCPU && !allocator->alloc_run)
		return NULL;
	if (index >= MAX_SETTINGS)
		return allocator->request ? NULL : &shared_settings[index - MAX_SETTINGS];
	for (u32 i = 0; allocator->settings && allocator->settings[i].name; i++)
		if (i == index)
			return &allocator->settings[i];
	return NULL;
}

void spec_preset(struct spec *spec, const struct allocator *allocator)
{
	spec->allocator = allocator;
	for (u32 i = 0; i < SPEC_VALUES; i++) {
		const struct setting *setting = spec_setting(allocator, i);

		spec->value[i] = setting ? setting->preset : 0;
	}
}

/* ---- Writing ---- */

static void value_format(const struct setting *setting, u64 value, struct text *text)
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
	value_format(setting, setting->preset, text);
	for (u32 i = 0; setting->choices && setting->choices[i]; i++)
		if (i != setting->preset)
			text_add(text, "|%s", setting->choices[i]);
}

static int configure(struct spec *spec, char *why)
{
	return spec->allocator->configure ? spec->allocator->configure(spec, why) : 0;
}

/* Would leaving this setting out give it the same value? */
static bool goes_without_saying(const struct spec *spec, u32 index)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct spec without = *spec;

	without.value[index] = spec_setting(spec->allocator, index)->preset;
	return !configure(&without, why) && without.value[index] == spec->value[index];
}

void spec_format(const struct spec *spec, struct text *text)
{
	char separator = ':';

	text_add(text, "%s", spec->allocator->name);
	for (u32 i = 0; i < SPEC_VALUES; i++) {
		const struct setting *setting = spec_setting(spec->allocator, i);

		if (!setting || goes_without_saying(spec, i))
			continue;
		text_add(text, "%c%s=", separator, setting->name);
		value_format(setting, spec->value[i], text);
		separator = ',';
	}
}

/* ---- Reading ---- */

struct word {
	const char *start;
	int length;
};

/* The text up to any of `ends`, less the spaces around it. Leaves *rest at that end. */
static struct word take_word(const char **rest, const char *ends)
{
	struct word word;

	*rest += strspn(*rest, " \t");
	word = (struct word){ *rest, (int)strcspn(*rest, ends) };
	*rest += word.length;
	while (word.length && isspace((u8)word.start[word.length - 1]))
		word.length--;
	return word;
}

static int find_setting(const struct setting_list *list, struct word key, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	const char *separator = "; its options are ";

	text_add(&text, "%s has no option '%.*s'", list->owner, key.length, key.start);
	for (int i = 0; i < SPEC_VALUES; i++) {
		const struct setting *setting = list->settings[i];

		if (!setting)
			continue;
		if (word_is(key.start, key.length, setting->name))
			return i;
		text_add(&text, "%s%s", separator, setting->name);
		separator = ", ";
	}
	return -EINVAL;
}

static int parse_value(const struct setting *setting, struct word word, u64 *value, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);

	text_add(&text, "%s cannot be '%.*s'; it takes ", setting->name, word.length, word.start);
	if (setting->choices) {
		for (*value = 0; setting->choices[*value]; ++*value) {
			if (word_is(word.start, word.length, setting->choices[*value]))
				return 0;
			text_add(&text, "%s%s", *value ? ", " : "", setting->choices[*value]);
		}
		return -EINVAL;
	}
	if (!parse_size(word.start, word.length, value) && *value >= setting->least &&
	    *value <= setting->most && (!setting->pow2 || is_pow2(*value)))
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
			return explain(why, -EINVAL, "%.*s is given twice", key.length, key.start);
		given |= 1U << index;
		rest += *rest == '=';
		if (parse_value(list->settings[index], take_word(&rest, ","), &values[index], why))
			return -EINVAL;
	}
	return 0;
}

static int parse_settings(struct spec *spec, const char *rest, char *why)
{
	struct setting_list list = { .owner = spec->allocator->name };

	for (u32 i = 0; i < SPEC_VALUES; i++)
		list.settings[i] = spec_setting(spec->allocator, i);
	if (settings_parse(&list, rest, spec->value, why))
		return -EINVAL;
	if (list.settings[SPEC_CACHE] && spec->value[SPEC_CACHE] != SETTING_UNSET &&
	    !spec->value[SPEC_PERCPU])
		return explain(why, -EINVAL, "cache= needs percpu=on");
	return configure(spec, why);
}

int spec_parse(struct spec *spec, const char *string, char *why)
{
	const struct allocator *allocator;
	struct word name;
	int error;

	if (strnlen(string, ALLOCLAB_SPEC_MAX) == ALLOCLAB_SPEC_MAX)
		return explain(why, -EINVAL, "an allocator's name and options may take %d bytes",
			       ALLOCLAB_SPEC_MAX - 1);
	name = take_word(&string, ":");
	allocator = allocator_get(name.start, name.length, why);
	if (!allocator)
		return -EINVAL;
	spec_preset(spec, allocator);
	error = parse_settings(spec, string, why);
	if (error)
		allocator_put(allocator);
	else
		why[0] = '\0';
	return error;
}
