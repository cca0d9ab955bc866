/* SPDX-License-Identifier: GPL-2.0 */
/* Settings as users write them after a name: `name[:key=value,...]`. */
#ifndef ALLOCLAB_SETTINGS_H
#define ALLOCLAB_SETTINGS_H

#include "base/text.h"

#define SETTING_LIST_MAX 12
/* The preset of a setting that its owner works out, or that the user must give. */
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

/* What may follow a name. Any of the settings may be NULL. */
struct setting_list {
	const char *owner;
	const struct setting *settings[SETTING_LIST_MAX];
};

/* Reads ":key=value,..." or "" into values[], leaving alone those that are not given. */
int settings_parse(const struct setting_list *list, const char *rest, u64 *values, char *why);

/* Moves *rest past the name, and gives the name without the spaces around it. */
const char *settings_take_name(const char **rest, int *length);

void setting_format_value(const struct setting *setting, u64 value, struct text *text);
/* `fit=first|next|best|worst` or `min=16`: the preset comes first. */
void setting_format(const struct setting *setting, struct text *text);

#endif
