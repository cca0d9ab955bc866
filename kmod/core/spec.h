/* SPDX-License-Identifier: GPL-2.0 */
/* A SPEC, `name[:key=value,...]`: an allocator and a value for each of its settings. */
#ifndef ALLOCLAB_SPEC_H
#define ALLOCLAB_SPEC_H

#include "core/text.h"

#define MAX_SETTINGS 8
/* The preset of a setting that the allocator works out, or that the user must give. */
#define SETTING_UNSET U64_MAX

struct setting {
	const char *name; /* NULL ends a list */
	const char *help;
	const char *const *choices; /* NULL-terminated, the value being an index; or a number: */
	u64 least;
	u64 most;
	bool pow2;
	u64 preset;
	const char *preset_help; /* what SETTING_UNSET stands for */
};

#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define OFF_ON	     CHOICES("off", "on")

/* spec.value[] starts with the allocator's own settings, and ends with those that many share. */
enum { SPEC_ALIGN = MAX_SETTINGS, SPEC_GUARD, SPEC_PERCPU, SPEC_CACHE, SPEC_VALUES };

struct spec {
	const struct allocator *allocator;
	u64 value[SPEC_VALUES];
};

/* What may follow a name. Any of the settings may be NULL. */
struct setting_list {
	const char *owner;
	const struct setting *settings[SPEC_VALUES];
};

/* Reads ":key=value,..." or "" into values[], leaving alone those that are not given. */
int settings_parse(const struct setting_list *list, const char *rest, u64 *values, char *why);

/* The setting behind value[index], or NULL if this allocator has none there. */
const struct setting *spec_setting(const struct allocator *allocator, u32 index);
void spec_preset(struct spec *spec, const struct allocator *allocator);

/* On success the allocator is held until allocator_put(spec->allocator). */
int spec_parse(struct spec *spec, const char *string, char *why);
/* The shortest string that gives this spec. */
void spec_format(const struct spec *spec, struct text *text);
/* `fit=first|next|best|worst` or `min=16`: the preset comes first. */
void setting_format(const struct setting *setting, struct text *text);

#endif
