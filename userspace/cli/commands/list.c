// SPDX-License-Identifier: GPL-2.0
/* alloclab list: the allocators, collectors and workloads, with their options. */
#include "cli/cli.h"
#include "input/gen/workload.h"
#include "lib/catalog.h"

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

static void print_settings(const struct setting_list *list)
{
	for (u32 i = 0; i < SETTING_LIST_MAX; i++)
		if (list->settings[i])
			print_setting(list->settings[i]);
}

static void print_generators(void)
{
	const struct generator *generator;

	puts("\nWorkloads, to give as an INPUT: gen:NAME[:key=value,...]. Each takes seed and count.");
	for (size_t i = 0; (generator = generator_at(i)); i++) {
		printf("  %-13s %s\n", generator->name, generator->help);
		for (const struct setting *each = generator->settings; each->name; each++)
			print_setting(each);
	}
}

static void print_allocator(const struct catalog_entry *entry)
{
	printf("  %-13s %s\n", entry->name, entry->summary);
	print_settings(&entry->own);
}

static void print_manual_allocators(void)
{
	char names[ALLOCLAB_MESSAGE_MAX];
	struct text cached = text_in(names, sizeof(names));
	struct catalog_entry entry, last_cached = { 0 };

	for (u32 i = 0; catalog_at(i, &entry) && !entry.collector; i++) {
		print_allocator(&entry);
		if (entry.takes_percpu) {
			text_add(&cached, "%s%s", cached.length ? " and " : "", entry.name);
			last_cached = entry;
		}
	}
	puts("  Each also takes");
	print_settings(&last_cached.common);
	printf("  %s also take\n", names);
	print_settings(&last_cached.percpu);
}

static void print_all(void)
{
	struct catalog_entry entry;

	puts("Choose one with -a NAME[:key=value,...]. Each option's default comes first.");
	puts("\nManual allocators");
	print_manual_allocators();
	puts("\nCollectors");
	for (u32 i = 0; catalog_at(i, &entry); i++)
		if (entry.collector)
			print_allocator(&entry);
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
		struct catalog_entry entry;

		if (catalog_find(argv[i], &entry, why))
			return cli_error("%s", why);
		print_allocator(&entry);
		print_settings(&entry.common);
		print_settings(&entry.percpu);
	}
	return EXIT_DONE;
}

const struct command list_command = {
	.name = "list",
	.summary = "show the allocators, collectors and workloads, with their options",
	.usage = "list [NAME]...\n",
	.run = list,
};
