// SPDX-License-Identifier: GPL-2.0
/* alloclab list: the allocators, collectors and workloads, with their options. */
#include "cli/cli.h"
#include "core/alloc/allocators.h"
#include "core/registry.h"
#include "input/gen/workload.h"

static void print_setting(const struct setting *setting)
{
	char form[ALLOCLAB_SPEC_MAX];
	struct text text = text_in(form, sizeof(form));

	setting_format(setting, &text);
	printf("    %-27s %s", form, setting->help);
	if (setting->preset_help)
		printf(" (%s)", setting->preset_help);
	putchar('\n');
}

static void print_settings(const struct allocator *allocator, u32 from, u32 end)
{
	for (u32 i = from; i < end; i++)
		if (spec_setting(allocator, i))
			print_setting(spec_setting(allocator, i));
}

static void print_generators(void)
{
	const struct generator *generator;

	puts("\nWorkloads, to give as an INPUT: gen:NAME[:key=value,...]. Each takes seed and count.");
	for (size_t i = 0; (generator = generator_at(i)); i++) {
		printf("  %-13s %s\n", generator->name, generator->help);
		for (const struct setting *each = generator->settings; each && each->name; each++)
			print_setting(each);
	}
}

static void print_allocator(const struct allocator *allocator, u32 settings)
{
	printf("  %-13s %s\n", allocator->name, allocator->summary);
	print_settings(allocator, 0, settings);
}

static void print_all(void)
{
	puts("Choose one with -a NAME[:key=value,...]. Each option's default comes first.");
	puts("\nManual allocators");
	for (u32 i = 0; manual_allocators[i]; i++)
		print_allocator(manual_allocators[i], MAX_SETTINGS);
	puts("  Each also takes");
	print_settings(&buddy_allocator, SPEC_ALIGN, SPEC_PERCPU);
	puts("  buddy and slab also take");
	print_settings(&buddy_allocator, SPEC_PERCPU, SPEC_VALUES);
	puts("\nCollectors");
	for (u32 i = 0; collectors[i]; i++)
		print_allocator(collectors[i], MAX_SETTINGS);
	print_generators();
}

static int list(int argc, char **argv)
{
	static const struct option options[] = { { NULL, 0, NULL, 0 } };
	char why[ALLOCLAB_MESSAGE_MAX];

	cli_option(&list_command, argc, argv, "", options);
	if (optind == argc)
		print_all();
	for (int i = optind; i < argc; i++) {
		const struct allocator *allocator = allocator_get(argv[i], strlen(argv[i]), why);

		if (!allocator)
			return cli_error("%s", why);
		print_allocator(allocator, SPEC_VALUES);
		allocator_put(allocator);
	}
	return EXIT_DONE;
}

const struct command list_command = {
	.name = "list",
	.summary = "show the allocators, collectors and workloads, with their options",
	.usage = "list [NAME]...\n",
	.run = list,
};
