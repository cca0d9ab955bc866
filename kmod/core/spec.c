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
		setting_format_value(setting, spec->value[i], text);
		separator = ',';
	}
}

/* ---- Reading ---- */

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
	const char *name;
	int error, length;

	if (strnlen(string, ALLOCLAB_SPEC_MAX) == ALLOCLAB_SPEC_MAX)
		return explain(why, -EINVAL, "an allocator's name and options may take %d bytes",
			       ALLOCLAB_SPEC_MAX - 1);
	name = settings_take_name(&string, &length);
	allocator = allocator_get(name, length, why);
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
