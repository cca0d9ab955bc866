// SPDX-License-Identifier: GPL-2.0
/*
 * The lab's side of cache.h, and the debugfs file /sys/kernel/debug/depot that drives it.
 *
 * A race shows only by luck, so this checks the rules that prevent one: who holds the lock, which
 * CPU is running, and whether it could be preempted. Requests come one at a time.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "cache.h"
#define CREATE_TRACE_POINTS
#include "depot_trace.h"

DEFINE_PER_CPU(struct magazine, magazines);

static char storage[DEPOT_BLOCKS][64];
static void *stock[DEPOT_BLOCKS], *held[DEPOT_BLOCKS];
static unsigned int stocked, holding, trips, taken, given, refused;
static DEFINE_SPINLOCK(lock);
static struct task_struct *holder;
static const char *fault; /* the first, as "symptom: what happened" */

static bool rule(bool kept, const char *broken)
{
	if (!kept && !fault)
		fault = broken;
	return kept;
}

/* ---- The depot ---- */

void depot_lock(void)
{
	if (!rule(holder != current, "deadlock: depot_lock() was called with the lock held"))
		return;
	rule(!irqs_disabled(), "in-interrupt: depot_lock() was called with interrupts off");
	spin_lock(&lock);
	holder = current;
	trips++;
	taken = given = 0;
}

void depot_unlock(void)
{
	if (!rule(holder == current, "no-lock: depot_unlock() was called without the lock"))
		return;
	trace_depot_trip(taken, given);
	holder = NULL;
	spin_unlock(&lock);
}

void *depot_take(void)
{
	rule(holder == current, "no-lock: depot_take() was called without the lock");
	taken += stocked > 0;
	return stocked ? stock[--stocked] : NULL;
}

void depot_give(void *block)
{
	rule(holder == current, "no-lock: depot_give() was called without the lock");
	given++;
	if (rule(block && stocked < DEPOT_BLOCKS,
		 "bad-block: depot_give() got NULL, or a block twice"))
		stock[stocked++] = block;
}

/* ---- Magazines ---- */

unsigned int magazine_count(struct magazine *magazine)
{
	unsigned int count = READ_ONCE(magazine->count);

	rule(!preemptible(), "preemptible: a magazine was used with preemption on");
	rule(magazine == raw_cpu_ptr(&magazines), "wrong-cpu: a CPU used a magazine not its own");
	return count;
}

void magazine_push(struct magazine *magazine, void *block)
{
	if (rule(magazine_count(magazine) < MAGAZINE, "overfull: a full magazine was pushed to") &&
	    rule(block, "bad-block: magazine_push() got NULL"))
		magazine->blocks[magazine->count++] = block;
}

void *magazine_pop(struct magazine *magazine)
{
	if (!rule(magazine_count(magazine), "underfull: an empty magazine was popped"))
		return NULL;
	return magazine->blocks[--magazine->count];
}

/* ---- Requests ---- */

static void hold(void *block)
{
	unsigned long offset = (char *)block - storage[0];
	bool fresh = offset < sizeof(storage) && offset % sizeof(storage[0]) == 0;

	for (unsigned int i = 0; i < holding; i++)
		fresh &= held[i] != block;
	if (!block)
		refused++;
	else if (rule(fresh, "bad-block: a block was handed out twice, or is not the depot's"))
		held[holding++] = block;
}

static int serve(const char *verb)
{
	int preemption = preempt_count();

	if (!strcmp(verb, "alloc"))
		hold(cache_alloc());
	else if (!strcmp(verb, "locked-alloc"))
		hold(locked_alloc());
	else if (!strcmp(verb, "free") && holding)
		cache_free(held[--holding]);
	else if (!strcmp(verb, "locked-free") && holding)
		locked_free(held[--holding]);
	else if (!strcmp(verb, "drain"))
		cache_drain_all();
	else
		return -EINVAL;

	/* What is left undone is undone here, so that the guest lives to tell of it. */
	if (!rule(holder != current, "lock-held: it returned with the depot's lock held"))
		depot_unlock();
	if (!rule(preempt_count() == preemption,
		  "unbalanced: each get_cpu_ptr() needs one put_cpu_ptr()"))
		preempt_count_set(preemption);
	return 0;
}

/* "VERB COUNT". */
static ssize_t depot_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	static DEFINE_MUTEX(one_at_a_time);
	char line[32] = "", verb[16];
	unsigned int count = 1;
	int error = 0;

	if (copy_from_user(line, from, min(size, sizeof(line) - 1)))
		return -EFAULT;
	if (sscanf(line, "%15s %u", verb, &count) < 1 || count > 1000)
		return -EINVAL;
	mutex_lock(&one_at_a_time);
	while (!error && !fault && count--)
		error = serve(verb);
	mutex_unlock(&one_at_a_time);
	return error ?: size;
}

static int depot_show(struct seq_file *out, void *unused)
{
	unsigned int cpu;

	seq_printf(out, "held=%u depot=%u", holding, stocked);
	for_each_online_cpu(cpu)
		seq_printf(out, " cpu%u=%u", cpu, per_cpu(magazines, cpu).count);
	seq_printf(out, " refused=%u trips=%u\n", refused, trips);
	if (fault)
		seq_printf(out, "%s\n", fault);
	return 0;
}

static int depot_open(struct inode *inode, struct file *file)
{
	return single_open(file, depot_show, NULL);
}

static const struct file_operations depot_operations = {
	.owner = THIS_MODULE,
	.open = depot_open,
	.read = seq_read,
	.write = depot_write,
	.release = single_release,
};

static struct dentry *depot_file;

static int __init depot_init(void)
{
	for (; stocked < DEPOT_BLOCKS; stocked++)
		stock[stocked] = storage[stocked];
	depot_file = debugfs_create_file("depot", 0600, NULL, NULL, &depot_operations);
	return PTR_ERR_OR_ZERO(depot_file);
}

static void __exit depot_exit(void)
{
	debugfs_remove(depot_file);
}

module_init(depot_init);
module_exit(depot_exit);
MODULE_DESCRIPTION("The percpu lab of alloclab");
MODULE_LICENSE("GPL");
