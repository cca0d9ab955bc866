// SPDX-License-Identifier: GPL-2.0
/*
 * The eBPF programs behind `record --kernel`. Those whose names start with slab_ or pages_ are
 * loaded for that layer. They take the kmem tracepoints, and probe the calls that fire none.
 *
 * All CPUs share one ring. An allocation enters it before its caller has the block, and a free
 * before the allocator has, so the events of any one address are in their true order.
 */
#include "input/record/kernel/kmem_event.h"
#include "input/record/kernel/tracepoint.bpf.h"

#define MOST_RETRIES  (1 << 23) /* the most that bpf_loop() allows */
#define SLOT_BITS     10
#define SLOTS_TRIED   8
#define NOTED_ENTRIES 1024 /* of the array given to alloc_pages_bulk() */
#define MOST_SECTIONS (1 << 23)
#define SECTION_FLAGS 63UL

extern unsigned int LINUX_KERNEL_VERSION __kconfig;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, KMEM_RING_BYTES);
} ring SEC(".maps");

/* The loader shares these. */
bool recording;
bool filling;  /* the ring is a quarter full; whoever empties it clears this */
__u64 dropped; /* events since the ring was full */
__u64 missed;  /* bulk calls whose blocks are not known */
__u64 page_size;
__u64 vmemmap;
__u64 symbol_address;
char symbol[KMEM_SYMBOL_MAX];

/*
 * A kprobe that works by a trap counts as an NMI, which must not wait for a lock. So its output
 * also fails while another CPU has the ring, and is then worth trying again.
 */
static long retry_output(__u32 attempt, struct kmem_event *event)
{
	if (attempt < MOST_RETRIES - 1 &&
	    bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) < KMEM_RING_BYTES - 2 * sizeof(*event))
		return !bpf_ringbuf_output(&ring, event, sizeof(*event), BPF_RB_FORCE_WAKEUP);
	__sync_fetch_and_add(&dropped, 1);
	return 1;
}

/* After one event is dropped all are, since a gap would turn the frees in it into leaks. */
static __noinline void emit(struct kmem_event *event)
{
	__u64 task = bpf_get_current_pid_tgid(), wakeup = BPF_RB_NO_WAKEUP;

	if (!recording || !event->address)
		return;
	event->ns = bpf_ktime_get_ns();
	event->pid = task;
	event->tgid = task >> 32;
	event->cpu = bpf_get_smp_processor_id();
	bpf_get_current_comm(event->comm, sizeof(event->comm));
	if (!filling && bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > KMEM_RING_BYTES / 4) {
		filling = true;
		wakeup = BPF_RB_FORCE_WAKEUP;
	}
	if (dropped)
		__sync_fetch_and_add(&dropped, 1);
	else if (bpf_ringbuf_output(&ring, event, sizeof(*event), wakeup))
		bpf_loop(MOST_RETRIES, retry_output, event, 0);
}

/* The verifier wants every byte set, and an initialiser leaves out the rest of a union. */
#define NEW_EVENT(name, its_kind)                 \
	struct kmem_event name;                   \
	__builtin_memset(&name, 0, sizeof(name)); \
	name.kind = its_kind

/* ---- Bulk calls, whose blocks are in an array only once they return ---- */

struct open_call {
	struct call call;
	__u8 was_filled[NOTED_ENTRIES / 8];
};

/* A hash table by frame, where a free slot has none. The kernel's hash map would take a lock. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, (1 << SLOT_BITS) + SLOTS_TRIED);
	__type(key, __u32);
	__type(value, struct open_call);
} open_calls SEC(".maps");

/* The first of the frame's slots that `holder` has. It is now the frame's. */
static __always_inline struct open_call *take_slot(__u64 frame, __u64 holder)
{
	for (__u32 i = 0; i < SLOTS_TRIED; i++) {
		__u32 key = hash_place(frame, SLOT_BITS) + i;
		struct open_call *slot = bpf_map_lookup_elem(&open_calls, &key);

		if (slot && __sync_val_compare_and_swap(&slot->call.frame, holder, frame) == holder)
			return slot;
	}
	return NULL;
}

/* A call whose return was missed has left its slot to the next with that frame. */
static __always_inline void keep_call(const struct open_call *open)
{
	__u64 frame = open->call.frame;
	struct open_call *slot = take_slot(frame, frame) ?: take_slot(frame, 0);

	if (slot)
		*slot = *open;
	else
		__sync_fetch_and_add(&missed, 1);
}

/* Calls `report` for as many entries as the function returned. */
static __always_inline void finish_call(void *registers, void *report)
{
	struct call_result result = call_at_return(registers);
	struct open_call *slot = take_slot(result.frame, result.frame), open;

	if (!slot)
		return;
	open = *slot;
	open.call.caller = result.caller;
	__sync_lock_test_and_set(&slot->call.frame, 0);
	bpf_loop(result.value, report, &open, 0);
}

static __always_inline __u64 entry_of(__u64 array, __u64 index)
{
	return read_word(array + index * sizeof(void *));
}

/* ---- Slab ---- */

static __noinline void cache_alloc(__u64 call_site, __u64 object, __u64 cache, __u32 gfp, int node)
{
	NEW_EVENT(event, KMEM_CACHE_ALLOC);

	event.call_site = call_site;
	event.address = object;
	event.bytes_req = BPF_CORE_READ((struct kmem_cache *)cache, object_size);
	event.bytes_alloc = BPF_CORE_READ((struct kmem_cache *)cache, size);
	event.gfp_flags = gfp;
	event.node = node;
	emit(&event);
}

/* With no cache, it is a kfree(). */
static __noinline void object_free(__u64 call_site, __u64 object, __u64 cache)
{
	NEW_EVENT(event, cache ? KMEM_CACHE_FREE : KMEM_KFREE);

	event.call_site = call_site;
	event.address = object;
	if (cache)
		bpf_probe_read_kernel_str(event.cache, sizeof(event.cache),
					  BPF_CORE_READ((struct kmem_cache *)cache, name));
	emit(&event);
}

TRACEPOINT(slab, kmalloc)
{
	NEW_EVENT(event, KMEM_KMALLOC);

	event.call_site = args[0];
	event.address = args[1];
	event.bytes_req = args[2];
	event.bytes_alloc = args[3];
	event.gfp_flags = args[4];
	event.node = args[5];
	emit(&event);
}

TRACEPOINT(slab, kfree)
{
	object_free(args[0], args[1], 0);
}

TRACEPOINT(slab, kmem_cache_alloc)
{
	cache_alloc(args[0], args[1], args[2], args[3], args[4]);
}

TRACEPOINT(slab, kmem_cache_free)
{
	object_free(args[0], args[1], args[2]);
}

/* Arguments: cache, gfp flags, count, array. */
SEC("kprobe/kmem_cache_alloc_bulk")
int slab_alloc_bulk(void *registers)
{
	keep_call(&(struct open_call){ call_at_entry(registers) });
	return 0;
}

static long report_object(__u32 index, const struct open_call *open)
{
	const __u64 *args = open->call.args;

	cache_alloc(open->call.caller, entry_of(args[3], index), args[0], args[1], NUMA_NO_NODE);
	return 0;
}

SEC("kretprobe/kmem_cache_alloc_bulk")
int slab_alloc_bulk_return(void *registers)
{
	finish_call(registers, report_object);
	return 0;
}

static long report_free(__u32 index, const struct call *call)
{
	object_free(call->caller, entry_of(call->args[2], index), call->args[0]);
	return 0;
}

/* Arguments: cache, count, array. kfree_bulk(), and so kfree_rcu(), comes here with no cache. */
SEC("kprobe/kmem_cache_free_bulk")
int slab_free_bulk(void *registers)
{
	struct call call = call_at_entry(registers);

	bpf_loop(call.args[1], report_free, &call, 0);
	return 0;
}

/* ---- Pages ---- */

/* The latest page that the tracepoint reported on this CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} traced_page SEC(".maps");

static __always_inline __u64 swap_traced_page(__u64 page)
{
	__u64 *latest = bpf_map_lookup_elem(&traced_page, &(__u32){ 0 }), before = 0;

	if (latest) {
		before = *latest;
		*latest = page;
	}
	return before;
}

static __noinline void page_event(enum kmem_kind kind, __u64 page, __u32 order, __u32 gfp,
				  int migratetype)
{
	NEW_EVENT(event, kind);

	event.address = page;
	event.pfn = (page - vmemmap) / bpf_core_type_size(struct page);
	event.order = order;
	event.gfp_flags = gfp;
	event.migratetype = migratetype;
	emit(&event);
}

static __always_inline void untraced_alloc(__u64 page, __u32 order, __u32 gfp)
{
	page_event(KMEM_PAGE_ALLOC, page, order, gfp,
		   (gfp & (GFP_MOVABLE | GFP_RECLAIMABLE)) >> GFP_MOVABLE_SHIFT);
}

TRACEPOINT(pages, mm_page_alloc)
{
	swap_traced_page(args[0]);
	page_event(KMEM_PAGE_ALLOC, args[0], args[1], args[2], args[3]);
}

TRACEPOINT(pages, mm_page_free)
{
	page_event(KMEM_PAGE_FREE, args[0], args[1], 0, 0);
}

/* Arguments: gfp flags, node, node mask, count, before Linux 6.14 a list, and the array. */
static __always_inline __u64 page_at(const struct call *call, __u32 index)
{
	return entry_of(LINUX_KERNEL_VERSION < KERNEL_VERSION(6, 14, 0) ? call->args[5] :
									  call->args[4],
			index);
}

static long note_entry(__u64 index, struct open_call *open)
{
	if (index >= NOTED_ENTRIES)
		return 1;
	if (page_at(&open->call, index))
		open->was_filled[index / 8] |= 1 << index % 8;
	return 0;
}

/* It fills only the empty entries of its array. */
SEC("kprobe/alloc_pages_bulk")
int pages_alloc_bulk(void *registers)
{
	struct open_call open = { call_at_entry(registers) };

	bpf_loop(open.call.args[3], note_entry, &open, 0);
	swap_traced_page(0);
	keep_call(&open);
	return 0;
}

static long report_page(__u64 index, const struct open_call *open)
{
	__u64 page = page_at(&open->call, index);

	if (index < NOTED_ENTRIES && open->was_filled[index / 8] & 1 << index % 8)
		return 0;
	/* At times it falls back on one ordinary allocation, which the tracepoint has reported. */
	if (page != swap_traced_page(0))
		untraced_alloc(page, 0, open->call.args[0]);
	return 0;
}

SEC("kretprobe/alloc_pages_bulk")
int pages_alloc_bulk_return(void *registers)
{
	finish_call(registers, report_page);
	return 0;
}

static __always_inline __u32 folio_order(__u64 address)
{
	struct folio *folio = (void *)address;

	if (!(read_word(address) >> bpf_core_enum_value(enum pageflags, PG_head) & 1))
		return 0;
	return BPF_CORE_READ(folio, _flags_1) & 0xff;
}

/* Compaction takes the pages that it migrates to straight from the free lists. */
SEC("kretprobe/compaction_alloc")
int pages_compaction_return(void *registers)
{
	__u64 folio = call_at_return(registers).value;

	untraced_alloc(folio, folio_order(folio), GFP_MOVABLE);
	return 0;
}

/* ---- What the loader runs itself ---- */

static long try_section(__u32 number, const __u64 *roots)
{
	__u64 size = bpf_core_type_size(struct mem_section), per_root = page_size / size;
	__u64 root = entry_of(*roots, number / per_root);
	struct mem_section *section = (void *)(root + number % per_root * size);

	vmemmap = root ? BPF_CORE_READ(section, section_mem_map) & ~SECTION_FLAGS : 0;
	return vmemmap != 0;
}

/* Each section of memory that is present holds where the struct page of frame 0 would be. */
SEC("syscall")
int find_vmemmap(void *unused)
{
	static const char name[] = "mem_section";
	__u64 roots = 0;

	if (bpf_kallsyms_lookup_name(name, sizeof(name), 0, &roots))
		return 0;
	roots = read_word(roots);
	bpf_loop(MOST_SECTIONS, try_section, &roots, 0);
	return 0;
}

SEC("syscall")
int name_symbol(void *unused)
{
	BPF_SNPRINTF(symbol, sizeof(symbol), "%pS", symbol_address);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
