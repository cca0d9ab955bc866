// SPDX-License-Identifier: GPL-2.0
/*
 * A module of its own, which every x86 guest loads as it boots. It works round a race in QEMU.
 *
 * To switch a tracepoint or a static key, Linux puts a breakpoint on the instruction, rewrites the
 * rest of it, and then replaces the breakpoint. If QEMU is translating that code for another CPU
 * just then, it may miss the last store and keep the breakpoint. The kernel later traps where
 * memory holds no breakpoint at all, and panics. Debian 12's QEMU 7.2 does this readily.
 */
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/ptrace.h>

#define BREAKPOINT	0xcc
#define MAX_RETRIES	1000
#define HYPERVISOR_LEAF 0x40000000

static DEFINE_PER_CPU(unsigned int, retries);

/* Any store makes QEMU translate the code again. This one changes nothing, even in a race. */
static void touch_code(u8 *code)
{
	unsigned long control = read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m"(*code)
		     : "r"(control & ~X86_CR0_WP), "r"(control)
		     : "memory", "cc");
}

/*
 * A breakpoint that is in memory may be the next switch's, put there since the trap. The kernel
 * will know that one when it runs again. One that keeps coming back is real, and must oops.
 */
static bool is_real_breakpoint(const u8 *code)
{
	if (READ_ONCE(*code) == BREAKPOINT && this_cpu_inc_return(retries) < MAX_RETRIES)
		return false;
	return this_cpu_xchg(retries, 0) >= MAX_RETRIES;
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *registers = ((struct die_args *)data)->regs;
	u8 *code;

	if (event != DIE_INT3 || user_mode(registers))
		return NOTIFY_DONE;
	code = (u8 *)registers->ip - 1;
	if (is_real_breakpoint(code))
		return NOTIFY_DONE;
	touch_code(code);
	registers->ip = (unsigned long)code;
	return NOTIFY_STOP;
}

static struct notifier_block trap_notifier = { .notifier_call = on_trap };

/* Only an emulated CPU needs it. With no exit function, it stays for good. */
static int __init stale_code_init(void)
{
	u32 leaf = HYPERVISOR_LEAF, vendor[3];

	/* Not the kernel's cpuid(), whose header differs between the kernels that we run on. */
	asm("cpuid" : "+a"(leaf), "=b"(vendor[0]), "=c"(vendor[1]), "=d"(vendor[2]));
	if (memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)))
		return -ENODEV;
	return register_die_notifier(&trap_notifier);
}

module_init(stale_code_init);
MODULE_DESCRIPTION("Survives QEMU running kernel code that has since been patched");
MODULE_LICENSE("GPL");
