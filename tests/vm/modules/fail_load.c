// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the nth allocation of the next module's start fail. /proc/PID/fail-nth alone would count
 * from the system call, through thousands that read and link the file and are not the module's.
 */
#include <linux/module.h>
#include <linux/sched.h>

static unsigned int nth;
module_param(nth, uint, 0600);

static int arm(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_COMING)
		current->fail_nth = nth;
	return NOTIFY_OK;
}

static struct notifier_block last_to_hear = { .notifier_call = arm, .priority = INT_MIN };

static int __init start(void)
{
	return register_module_notifier(&last_to_hear);
}

static void __exit stop(void)
{
	unregister_module_notifier(&last_to_hear);
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION("Fault injection for alloclab's load path");
MODULE_LICENSE("GPL");
