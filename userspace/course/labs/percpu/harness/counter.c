// SPDX-License-Identifier: GPL-2.0
/*
 * `counter attach` loads count.bpf.o, and pins it so that it outlives this process.
 * `counter show` prints its map.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#define LINK "/sys/fs/bpf/count"
#define MAP  "/sys/fs/bpf/counts"

static void attach(void)
{
	struct bpf_object *object = bpf_object__open("count.bpf.o");
	struct bpf_program *program;
	struct bpf_link *link;
	struct bpf_map *map;

	if (!object || bpf_object__load(object))
		err(1, "cannot load count.bpf.o");
	program = bpf_object__find_program_by_name(object, "count_trip");
	map = bpf_object__find_map_by_name(object, "counts");
	if (!program || !map)
		errx(1, "count.bpf.o must have count_trip() and the map counts");
	link = bpf_program__attach(program);
	if (!link || bpf_link__pin(link, LINK) || bpf_map__pin(map, MAP))
		err(1, "cannot attach count_trip()");
}

/* A lookup in a per-CPU map, from outside the kernel, gives every CPU's value. */
static void show(void)
{
	static const char *const names[] = { "trips", "taken", "given" };
	int map = bpf_obj_get(MAP), cpus = libbpf_num_possible_cpus();
	__u64 *values = calloc(cpus, sizeof(*values));

	for (__u32 key = 0; key < 3; key++) {
		if (!values || bpf_map_lookup_elem(map, &key, values))
			err(1, "cannot read the counts");
		printf("%s=%llu,%llu%c", names[key], values[0], values[1], key < 2 ? ' ' : '\n');
	}
	free(values);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "attach"))
		attach();
	else
		show();
	return 0;
}
