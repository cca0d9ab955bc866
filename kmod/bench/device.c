// SPDX-License-Identifier: GPL-2.0
/* /dev/alloclab_bench: runs the timed loops inside the kernel, for `alloclab bench`. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "bench/entries.h"

struct runner {
	struct rw_semaphore lock; /* the two sides of a run share it; all else excludes them */
	unsigned long sides_running;
	const struct bench_entry *entry;
	void *context;
	struct loop loop;
};

static int choose(struct runner *runner, struct bench_choice __user *argument)
{
	const struct bench_entry *entry;
	struct bench_choice choice;
	int error;

	if (runner->entry)
		return -EBUSY;
	if (copy_from_user(&choice, argument, sizeof(choice)))
		return -EFAULT;
	choice.allocator[sizeof(choice.allocator) - 1] = '\0';
	entry = bench_entry_named(choice.allocator);
	error = entry->open ? entry->open(&runner->context, &choice) : 0;
	if (!error)
		runner->entry = entry;
	return copy_to_user(argument, &choice, sizeof(choice)) ? -EFAULT : error;
}

static void unload(struct loop *loop)
{
	kvfree(loop->steps);
	kvfree(loop->slots);
	memset(loop, 0, sizeof(*loop));
}

static int load_steps(struct loop *loop, u64 address)
{
	void *steps = vmemdup_user(u64_to_user_ptr(address), loop->count * sizeof(*loop->steps));

	if (IS_ERR(steps))
		return PTR_ERR(steps);
	loop->steps = steps;
	for (u32 i = 0; i < loop->count; i++)
		if (loop->steps[i].slot >= loop->count)
			return -EINVAL;
	return 0;
}

static int load(struct loop *loop, const struct bench_load __user *argument)
{
	struct bench_load wanted;
	int error = 0;

	if (copy_from_user(&wanted, argument, sizeof(wanted)))
		return -EFAULT;
	if (wanted.kind > LOOP_PARALLEL || !wanted.count || wanted.count > BENCH_MAX_COUNT)
		return -EINVAL;
	unload(loop);
	*loop = (struct loop){ .kind = wanted.kind, .size = wanted.size, .count = wanted.count };
	if (loop->kind == LOOP_REPLAY)
		error = load_steps(loop, wanted.steps);
	if (!error)
		loop->slots = kvcalloc(loop_slots(loop->kind, loop->count), sizeof(void *),
				       GFP_KERNEL | __GFP_NOWARN);
	return error ? error : loop->slots ? 0 : -ENOMEM;
}

static int run(struct runner *runner, struct bench_run __user *argument)
{
	struct loop *loop = &runner->loop;
	struct bench_run asked;

	if (copy_from_user(&asked, argument, sizeof(asked)))
		return -EFAULT;
	if (!runner->entry || !loop->slots || asked.side > loop_has_two_sides(loop->kind) ||
	    set_cpus_allowed_ptr(current, cpumask_of(asked.side)))
		return -EINVAL;
	if (test_and_set_bit(asked.side, &runner->sides_running))
		return -EBUSY;
	asked.ns = runner->entry->run(loop, runner->context, asked.side, asked.rounds);
	clear_bit(asked.side, &runner->sides_running);
	set_cpus_allowed_ptr(current, cpu_possible_mask);
	return loop->failed ? -ENOMEM : put_user(asked.ns, &argument->ns);
}

static noinline long serve(struct runner *runner, unsigned int command, void __user *argument)
{
	int error;

	if (command == BENCH_RUN) {
		down_read(&runner->lock);
		error = run(runner, argument);
		up_read(&runner->lock);
		return error;
	}
	if (command != BENCH_CHOOSE && command != BENCH_LOAD)
		return -ENOTTY;
	down_write(&runner->lock);
	error = command == BENCH_CHOOSE ? choose(runner, argument) : load(&runner->loop, argument);
	up_write(&runner->lock);
	return error;
}

static long bench_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	if (command == BENCH_NOTHING)
		return 0;
	return serve(file->private_data, command, (void __user *)argument);
}

static int bench_open(struct inode *inode, struct file *file)
{
	struct runner *runner = kzalloc(sizeof(*runner), GFP_KERNEL);

	if (!runner)
		return -ENOMEM;
	init_rwsem(&runner->lock);
	file->private_data = runner;
	return 0;
}

static int bench_release(struct inode *inode, struct file *file)
{
	struct runner *runner = file->private_data;

	if (runner->entry && runner->entry->close)
		runner->entry->close(runner->context);
	unload(&runner->loop);
	kfree(runner);
	return 0;
}

static const struct file_operations bench_operations = {
	.owner = THIS_MODULE,
	.open = bench_open,
	.release = bench_release,
	.unlocked_ioctl = bench_ioctl,
};

static struct miscdevice bench_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = BENCH_DEVICE_NAME,
	.fops = &bench_operations,
	.mode = 0600,
};

module_misc_device(bench_device);
MODULE_DESCRIPTION("Times alloclab's allocators beside the kernel's own");
MODULE_LICENSE("GPL");
