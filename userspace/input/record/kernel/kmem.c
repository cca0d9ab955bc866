// SPDX-License-Identifier: GPL-2.0
/* Loads the eBPF programs that watch the kernel's allocators, and reads their ring. */
#include <bpf/bpf.h>
#include <unistd.h>

#include "input/record/kernel/kmem.h"
#include "kmem.skel.h"
#include "util/memory.h"
#include "util/strings.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

struct kmem_probes {
	struct kmem_bpf *programs;
	VECTOR(struct bpf_link *) links;
	struct ring_buffer *ring;
	struct map symbols; /* names, by address */
	kmem_handler *handler;
	void *arg;
};

static bool is_probe(const struct bpf_program *program)
{
	return bpf_program__type(program) != BPF_PROG_TYPE_SYSCALL;
}

static void run_program(const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);

	bpf_prog_test_run_opts(bpf_program__fd(program), &options);
}

static int load(struct kmem_probes *probes, const char *layer, char *why)
{
	struct bpf_program *program;
	int error;

	if (access(KERNEL_BTF, R_OK))
		return explain(why, -ENOTSUP,
			       "this kernel cannot be recorded, as it has no " KERNEL_BTF
			       "; it needs CONFIG_DEBUG_INFO_BTF, CONFIG_BPF_EVENTS and "
			       "CONFIG_KPROBE_EVENTS, as the stock and debug kernels have");
	probes->programs = must(kmem_bpf__open());
	bpf_object__for_each_program(program, probes->programs->obj)
		if (is_probe(program) && !starts_with(bpf_program__name(program), layer))
			bpf_program__set_autoload(program, false);
	error = kmem_bpf__load(probes->programs);
	if (!error)
		return 0;
	return explain(why, error, "cannot load the eBPF programs: %s; %s", strerror(-error),
		       error == -EPERM ? "that takes root" :
					 "they need Linux 6.1 or later, with CONFIG_BPF_EVENTS");
}

static int find_vmemmap(struct kmem_probes *probes, char *why)
{
	probes->programs->bss->page_size = sysconf(_SC_PAGESIZE);
	run_program(probes->programs->progs.find_vmemmap);
	if (probes->programs->bss->vmemmap)
		return 0;
	return explain(why, -ENOTSUP,
		       "cannot number this kernel's pages; it needs CONFIG_SPARSEMEM_VMEMMAP and "
		       "CONFIG_KALLSYMS_ALL, and kernel.kptr_restrict below 2");
}

/* Linux 6.10 gave its allocating functions the suffix, and some had the prefix until then. */
static struct bpf_link *attach_kprobe(const struct bpf_program *program, const char *function)
{
	static const char *const affixes[][2] = { { "", "_noprof" }, { "", "" }, { "__", "" } };
	bool at_return = starts_with(bpf_program__section_name(program), "kretprobe/");
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct bpf_link *link = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(affixes) && !link; i++) {
		char name[KMEM_SYMBOL_MAX];

		snprintf(name, sizeof(name), "%s%s%s", affixes[i][0], function, affixes[i][1]);
		link = bpf_program__attach_kprobe(program, at_return, name);
	}
	libbpf_set_print(print);
	return link;
}

static int attach(struct kmem_probes *probes, char *why)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, probes->programs->obj) {
		const char *target = base_name(bpf_program__section_name(program));
		struct bpf_link *link;

		if (!is_probe(program) || !bpf_program__autoload(program))
			continue;
		link = bpf_program__type(program) == BPF_PROG_TYPE_KPROBE ?
			       attach_kprobe(program, target) :
			       bpf_program__attach(program);
		if (!link)
			return explain(why, -ENOTSUP,
				       "cannot attach to the kernel's %s: %s; it needs that "
				       "symbol, and CONFIG_KPROBE_EVENTS",
				       target, strerror(errno));
		*vector_push(&probes->links) = link;
	}
	return 0;
}

static int take_event(void *arg, void *event, size_t size)
{
	struct kmem_probes *probes = arg;

	probes->handler(event, probes->arg);
	return 0;
}

static int map_ring(struct kmem_probes *probes, char *why)
{
	probes->ring = ring_buffer__new(kmem_ring_fd(probes), take_event, probes, NULL);
	return probes->ring ? 0 : explain(why, -EIO, "cannot map the ring: %s", strerror(errno));
}

int kmem_attach(const char *layer, kmem_handler *handler, void *arg, struct kmem_probes **attached,
		char *why)
{
	struct kmem_probes *probes = xcalloc(1, sizeof(*probes));
	int error;

	*probes = (struct kmem_probes){ .symbols = MAP_OF(char *), .handler = handler, .arg = arg };
	error = load(probes, layer, why);
	if (!error && !strcmp(layer, "pages"))
		error = find_vmemmap(probes, why);
	error = error ?: map_ring(probes, why) ?: attach(probes, why);
	if (error)
		kmem_detach(probes);
	else
		*attached = probes;
	return error;
}

void kmem_start(struct kmem_probes *probes)
{
	WRITE_ONCE(probes->programs->bss->recording, true);
}

/* A kprobe does not fire in an interrupt of another's handler. Since 6.7, Linux counts that. */
static u64 missed_by_kprobe(const struct bpf_link *link)
{
	/* The start of struct bpf_link_info, which older headers have without these fields. */
	struct {
		u32 type, id, prog_id, padding;
		u64 perf_event_type, func_name;
		u32 name_len, offset;
		u64 addr, missed;
	} info = { 0 };
	struct bpf_prog_info program = { 0 };
	int fd;

	if (bpf_obj_get_info_by_fd(bpf_link__fd(link), &info, &(u32){ sizeof(info) }) ||
	    info.type != BPF_LINK_TYPE_PERF_EVENT)
		return 0;
	fd = bpf_prog_get_fd_by_id(info.prog_id);
	bpf_obj_get_info_by_fd(fd, &program, &(u32){ sizeof(program) });
	close(fd);
	return info.missed + program.recursion_misses;
}

struct kmem_losses kmem_stop(struct kmem_probes *probes)
{
	struct kmem_bpf__bss *shared = probes->programs->bss;
	struct kmem_losses losses;

	WRITE_ONCE(shared->recording, false);
	losses = (struct kmem_losses){ READ_ONCE(shared->dropped), READ_ONCE(shared->missed) };
	for (size_t i = 0; i < probes->links.count; i++)
		losses.missed += missed_by_kprobe(probes->links.items[i]);
	return losses;
}

void kmem_detach(struct kmem_probes *probes)
{
	u64 cursor = 0, address;

	for (size_t i = 0; i < probes->links.count; i++)
		bpf_link__destroy(probes->links.items[i]);
	for (char **name; (name = map_next(&probes->symbols, &cursor, &address));)
		free(*name);
	map_destroy(&probes->symbols);
	ring_buffer__free(probes->ring);
	kmem_bpf__destroy(probes->programs);
	free(probes->links.items);
	free(probes);
}

int kmem_ring_fd(const struct kmem_probes *probes)
{
	return bpf_map__fd(probes->programs->maps.ring);
}

bool kmem_is_filling(const struct kmem_probes *probes)
{
	return READ_ONCE(probes->programs->bss->filling);
}

void kmem_drain(struct kmem_probes *probes)
{
	ring_buffer__consume(probes->ring);
	WRITE_ONCE(probes->programs->bss->filling, false);
}

/* The kernel names each site once, which takes far less time and memory than /proc/kallsyms. */
const char *kmem_symbol(struct kmem_probes *probes, u64 address)
{
	char **name = xmap_insert(&probes->symbols, address);

	if (!*name) {
		probes->programs->bss->symbol_address = address;
		run_program(probes->programs->progs.name_symbol);
		*name = xstrdup(probes->programs->bss->symbol);
	}
	return *name;
}
