// SPDX-License-Identifier: GPL-2.0
/*
 * Makes, finds and destroys the module's arenas.
 *
 * An arena lives while it has a reference. The table holds none, and no lock but the table's own
 * is needed to search it, so making or destroying a large arena holds up nobody else.
 */
#include <linux/cpuhotplug.h>
#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "arenas.h"
#include "reserve.h"
#include "tracepoints.h"

static unsigned int max_arenas = 256;
module_param(max_arenas, uint, 0644);
MODULE_PARM_DESC(max_arenas, "Cap on the number of arenas (default: 256)");

static DEFINE_XARRAY_ALLOC1(arenas); /* by id; an entry is NULL while its arena is being made */
static u32 next_id;		     /* ids go round, so that a trace does not mix two arenas */
static unsigned int arena_count;     /* guarded by count_lock */
static DEFINE_SPINLOCK(count_lock);
static enum cpuhp_state hotplug_state;

static int take_id(struct kernel_arena *arena, char *why)
{
	unsigned int most = READ_ONCE(max_arenas);
	bool allowed;

	spin_lock(&count_lock);
	allowed = arena_count++ < most;
	spin_unlock(&count_lock);
	if (!allowed)
		return explain(why, -ENOSPC, "there are already %u arenas, the module's max_arenas",
			       most);
	if (xa_alloc_cyclic(&arenas, &arena->id, NULL, xa_limit_31b, &next_id, GFP_KERNEL) < 0)
		return explain(why, -ENOMEM, "the kernel is out of memory");
	return 0;
}

/* Also undoes a take_id() that failed, which leaves the id 0. */
static void drop_id(struct kernel_arena *arena)
{
	if (arena->id)
		xa_erase(&arenas, arena->id);
	spin_lock(&count_lock);
	arena_count--;
	spin_unlock(&count_lock);
}

static int explain_shortage(u64 size, char *why)
{
	return explain(
		why, -ENOMEM,
		"no room for an arena of %llu bytes and its metadata: the module holds %llu bytes, its max_memory is %llu, and the kernel has %llu to spare",
		size, reserved_bytes(), reserve_cap(), (u64)si_mem_available() << PAGE_SHIFT);
}

static int start_core(struct kernel_arena *arena, struct arena_plan plan, char *why)
{
	void *memory = reserve_pages(plan.size);
	int error = -ENOMEM;

	plan.id = arena->id;
	plan.shared = true;
	if (memory)
		error = arena_init(&arena->core, &plan, memory, why);
	if (error)
		unreserve_pages(memory, plan.size);
	return error == -ENOMEM ? explain_shortage(plan.size, why) : error;
}

static void publish(struct kernel_arena *arena, const char *name)
{
	struct text spec = text_in(arena->spec, sizeof(arena->spec));

	spec_format(&arena->core.spec, &spec);
	arena->named = name;
	if (name)
		strscpy(arena->name, name, sizeof(arena->name));
	else
		snprintf(arena->name, sizeof(arena->name), UNNAMED_PREFIX "%u", arena->id);
	kref_init(&arena->users);
	INIT_LIST_HEAD(&arena->claims);
	mutex_init(&arena->reply_lock);

	/* Neither can fail: no callback runs, and take_id() made the table's slot. */
	cpuhp_state_add_instance_nocalls(hotplug_state, &arena->hotplug);
	xa_store(&arenas, arena->id, arena, GFP_KERNEL);
	trace_alloclab_create(arena->id, arena->core.size, arena->name, arena->spec);
}

struct kernel_arena *kernel_arena_create(const char *name, const struct arena_plan *plan, char *why)
{
	struct kernel_arena *arena;
	int error = arena_check_plan(plan, why);

	if (error)
		return ERR_PTR(error);
	arena = kzalloc(sizeof(*arena), GFP_KERNEL);
	if (!arena)
		return ERR_PTR(explain(why, -ENOMEM, "the kernel is out of memory"));

	error = take_id(arena, why) ?: start_core(arena, *plan, why);
	if (error) {
		drop_id(arena);
		kfree(arena);
		return ERR_PTR(error);
	}
	publish(arena, name);
	return arena;
}

static void destroy(struct kref *users)
{
	struct kernel_arena *arena = container_of(users, struct kernel_arena, users);
	void *memory = arena->core.memory;
	u64 size = arena->core.size;

	/* This waits for reads and writes under way. Files still open then fail with EIO. */
	debugfs_remove(arena->folder);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &arena->hotplug);
	mapping_forget(arena);
	arena_destroy(&arena->core);
	unreserve_pages(memory, size);
	drop_id(arena);
	kfree(arena);
}

void kernel_arena_put(struct kernel_arena *arena)
{
	kref_put(&arena->users, destroy);
}

void kernel_arena_leave(struct kernel_arena *arena)
{
	if (arena->named)
		arena_trim(&arena->core);
	kernel_arena_put(arena);
}

struct kernel_arena *kernel_arena_from(unsigned long id)
{
	struct kernel_arena *arena;

	xa_lock(&arenas);
	arena = xa_find(&arenas, &id, ULONG_MAX, XA_PRESENT);
	while (arena && !kref_get_unless_zero(&arena->users))
		arena = xa_find_after(&arenas, &id, ULONG_MAX, XA_PRESENT);
	xa_unlock(&arenas);
	return arena;
}

struct kernel_arena *kernel_arena_open(const char *name, char *why)
{
	struct text names = text_in(why, ALLOCLAB_MESSAGE_MAX);
	struct kernel_arena *arena;
	unsigned long id;

	text_add(&names, "there is no named arena '%s'; the module has:", name);
	xa_lock(&arenas);
	xa_for_each(&arenas, id, arena) {
		if (!arena->named)
			continue;
		if (!strcmp(arena->name, name)) {
			kref_get(&arena->users);
			why[0] = '\0';
			break;
		}
		text_add(&names, " %s", arena->name);
	}
	xa_unlock(&arenas);
	return arena ?: ERR_PTR(-ENOENT);
}

/* Runs on another CPU once `cpu` is dead, so nothing can be using its cache. */
static int cpu_is_dead(unsigned int cpu, struct hlist_node *node)
{
	arena_drain(&container_of(node, struct kernel_arena, hotplug)->core, cpu);
	return 0;
}

int arenas_init(void)
{
	int state =
		cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "alloclab:dead", NULL, cpu_is_dead);

	hotplug_state = state;
	return min(state, 0);
}

void arenas_exit(void)
{
	struct kernel_arena *arena;
	unsigned long id;

	/* The named ones, and any that another module made and forgot. */
	xa_for_each(&arenas, id, arena)
		destroy(&arena->users);
	xa_destroy(&arenas);
	cpuhp_remove_multi_state(hotplug_state);
}
