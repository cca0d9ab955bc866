/* SPDX-License-Identifier: GPL-2.0 */
/* A SPEC, `name[:key=value,...]`: an allocator and a value for each of its settings. */
#ifndef ALLOCLAB_SPEC_H
#define ALLOCLAB_SPEC_H

#include "base/settings.h"

#define MAX_SETTINGS 8

/* spec.value[] starts with the allocator's own settings, and ends with those that many share. */
enum { SPEC_ALIGN = MAX_SETTINGS, SPEC_GUARD, SPEC_PERCPU, SPEC_CACHE, SPEC_VALUES };
static_assert(SPEC_VALUES <= SETTING_LIST_MAX, "a spec is read as one list of settings");

struct spec {
	const struct allocator *allocator;
	u64 value[SPEC_VALUES];
};

/* The setting behind value[index], or NULL if this allocator has none there. */
const struct setting *spec_setting(const struct allocator *allocator, u32 index);
void spec_preset(struct spec *spec, const struct allocator *allocator);

/* On success the allocator is held until allocator_put(spec->allocator). */
int spec_parse(struct spec *spec, const char *string, char *why);
/* The shortest string that gives this spec. */
void spec_format(const struct spec *spec, struct text *text);

#endif
