// SPDX-License-Identifier: GPL-2.0
/* Works out which arena a command means, and where it lives. */
#include <unistd.h>

#include "cli/target.h"
#include "lib/catalog.h"
#include "plugin/plugin.h"
#include "util/outfile.h"
#include "util/word_list.h"
#include "guest/vm.h"

bool target_option(struct target *target, int option)
{
	switch (option) {
	case 'a':
		*vector_push(&target->specs) = optarg;
		return true;
	case OPTION_SIZE:
		target->size = cli_size("--size", optarg, ALLOCLAB_MIN_ARENA, ALLOCLAB_MAX_ARENA);
		target->size_given = true;
		return true;
	case OPTION_IN:
		target->home = cli_choice("--in", optarg, CHOICES("host", "kernel"));
		target->home_given = true;
		return true;
	case OPTION_ARENA:
		target->arena = optarg;
		return true;
	default:
		return false;
	}
}

static void check_arena(const struct target *target, bool has_device)
{
	if (target->specs.count || target->size)
		exit(cli_error("--arena names an arena that exists, so it takes no -a or --size"));
	if (target->home_given && target->home == ALLOCLAB_HOST)
		exit(cli_error(
			"--arena names one of the kernel's arenas, so it cannot be --in host"));
	if (!has_device && !target->home_given)
		exit(cli_error("--arena needs " ALLOCLAB_DEVICE
			       ": run this inside `alloclab vm`, or add --in kernel"));
}

static int check_spec(const char *string, enum alloclab_home home, char *why)
{
	char resolved[ALLOCLAB_SPEC_MAX];

	if (plugin_is_named(string))
		return plugin_resolve(string, home, resolved, why);
	return catalog_check_spec(string, 0, NULL, NULL, why);
}

/* Refuses a bad SPEC before a guest boots. A file may be given twice, but is loaded once. */
static int prepare_spec(const char *spec, words_t *modules, char *why)
{
	const char *module;
	int error;

	if (!plugin_is_named(spec))
		return check_spec(spec, ALLOCLAB_HOST, why);
	error = plugin_module(spec, &module, why);
	if (!error && !words_have(modules, module))
		words_add(modules, "%s", module);
	return error;
}

static int run_in_guest(const struct target *target, char **argv, const char *output)
{
	struct vm_options options = { .get = CHOICES(output) };
	words_t modules __free(words) = { 0 };
	char why[ALLOCLAB_MESSAGE_MAX];

	for (size_t i = 0; i < target->specs.count; i++)
		if (prepare_spec(target->specs.items[i], &modules, why))
			return cli_error("%s", why);
	options.modules = words_of(&modules);
	/* The arena, its metadata, and room for the guest itself. */
	if (target->size > 256 << 20)
		options.memory = 2 * target->size + (1ULL << 30);
	if (output && (outfile_descriptor(output) == STDOUT_FILENO ||
		       outfile_descriptor(output) == STDERR_FILENO))
		options.get = NULL;
	return vm_rerun(&options, argv);
}

bool target_has_size(const struct target *target)
{
	return target->size_given || target->arena;
}

bool target_needs_guest(const struct target *target)
{
	return target->home == ALLOCLAB_KERNEL && access(ALLOCLAB_DEVICE, F_OK);
}

void target_settle(struct target *target, const char *spec, u64 size, char **argv,
		   const char *output)
{
	bool has_device = !access(ALLOCLAB_DEVICE, F_OK);
	char why[ALLOCLAB_MESSAGE_MAX];

	if (target->arena)
		check_arena(target, has_device);
	else if (!target->specs.count && spec)
		*vector_push(&target->specs) = spec;
	target->size = target->size ?: size;
	if (!target->home_given)
		target->home = has_device ? ALLOCLAB_KERNEL : ALLOCLAB_HOST;
	if (target_needs_guest(target))
		exit(run_in_guest(target, argv, output));
	/* The kernel may know allocators that this program lacks, and words its own refusals. */
	for (size_t i = 0; i < target->specs.count; i++)
		if ((target->home == ALLOCLAB_HOST || plugin_is_named(target->specs.items[i])) &&
		    check_spec(target->specs.items[i], target->home, why))
			exit(cli_error("%s", why));
}

int target_open_spec(const struct target *target, const char *spec, u64 size, u32 events,
		     struct alloclab **opened, char *why)
{
	struct alloclab_options options = {
		.home = target->home, .spec = spec, .size = size, .events = events, .ledger = true
	};
	char resolved[ALLOCLAB_SPEC_MAX];

	if (plugin_is_named(spec)) {
		int error = plugin_resolve(spec, target->home, resolved, why);

		if (error)
			return error;
		options.spec = resolved;
	}
	return alloclab_open(&options, opened, why);
}

int target_open(const struct target *target, size_t index, u32 events, struct alloclab **opened,
		char *why)
{
	struct alloclab_options named = {
		.home = ALLOCLAB_KERNEL, .name = target->arena, .events = events, .leave = true
	};

	if (target->arena)
		return alloclab_open(&named, opened, why);
	return target_open_spec(target, target->specs.items[index], target->size, events, opened,
				why);
}

void target_destroy(struct target *target)
{
	free(target->specs.items);
}
