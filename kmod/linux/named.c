// SPDX-License-Identifier: GPL-2.0
/*
 * The named arenas, which live until the module unloads. The parameter may be given many times,
 * since a SPEC has commas of its own:
 *
 *   insmod alloclab.ko arena=tiny:1K:buddy arena=lab:4M:slab:slab=128,keep=1
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include "debugfs.h"

#define MAX_NAMED 32

static char wanted[MAX_NAMED][ALLOCLAB_NAME_MAX + 32 + ALLOCLAB_SPEC_MAX] = {
	"buddy:16M:buddy",
	"slab:16M:slab",
};
static unsigned int wanted_count = 2;
static struct kernel_arena *made[MAX_NAMED];

/* The first use replaces the defaults, so `arena=` alone leaves no named arena. */
static int add_arena(const char *value, const struct kernel_param *parameter)
{
	static bool given;

	if (!given)
		wanted_count = 0;
	given = true;
	if (!*value)
		return 0;
	if (wanted_count == MAX_NAMED) {
		pr_err("at most %d arenas can be named\n", MAX_NAMED);
		return -EINVAL;
	}
	return strscpy(wanted[wanted_count++], value, sizeof(wanted[0])) < 0 ? -ENOSPC : 0;
}

static const struct kernel_param_ops arena_ops = { .set = add_arena };
module_param_cb(arena, &arena_ops, NULL, 0);
MODULE_PARM_DESC(arena, "NAME:SIZE:SPEC, once for each named arena (default: buddy and slab)");

/* A name becomes a folder in debugfs, and a column in buddyinfo and slabinfo. */
static int check_name(const char *name, char *why)
{
	size_t length = 0;

	while (isalnum(name[length]) || name[length] == '-' || name[length] == '_')
		length++;
	if (!length || name[length] || length >= ALLOCLAB_NAME_MAX)
		return explain(why, -EINVAL, "a name is 1 to %d letters, digits, '-' or '_'",
			       ALLOCLAB_NAME_MAX - 1);
	if (str_has_prefix(name, UNNAMED_PREFIX) || is_summary_file(name))
		return explain(why, -EINVAL, "the module keeps that name for itself");
	for (unsigned int i = 0; made[i]; i++)
		if (!strcmp(made[i]->name, name))
			return explain(why, -EINVAL, "two arenas have that name");
	return 0;
}

static struct kernel_arena *create_named(char *description, char *why)
{
	const char *name = strsep(&description, ":");
	const char *size = strsep(&description, ":");
	struct arena_plan plan = { .spec = description, .ledger = true };
	int error;

	if (!plan.spec || parse_size(size, strlen(size), &plan.size))
		error = explain(why, -EINVAL, "expected NAME:SIZE:SPEC, such as tiny:1K:buddy");
	else
		error = check_name(name, why);
	return error ? ERR_PTR(error) : kernel_arena_create(name, &plan, why);
}

int named_arenas_create(void)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	for (unsigned int i = 0; i < wanted_count; i++) {
		struct kernel_arena *arena = create_named(wanted[i], why);

		if (IS_ERR(arena)) {
			/* Parsing has cut the description down to the name. */
			pr_err("arena '%s': %s\n", wanted[i], why);
			return PTR_ERR(arena);
		}
		made[i] = arena;
	}
	return 0;
}

void named_arenas_add_folders(void)
{
	for (unsigned int i = 0; i < wanted_count; i++)
		arena_folder_create(made[i]);
}
