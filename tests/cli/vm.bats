#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab vm. A boot costs seconds, so each guest here answers several questions.
# shellcheck disable=SC2016,SC2094,SC2154

load helpers

vm() { alloclab vm --cpus 1 --timeout 300 "$@"; }

# build_module FOLDER/NAME: makes NAME.ko of the C on standard input, whose start() runs on loading.
build_module() {
	printf '%s\n' '#include <linux/module.h>' "$(cat)" 'module_init(start);' 'MODULE_LICENSE("GPL");' >"$1.c"
	"$ROOT/userspace/setup/extra-module" stock "${1##*/}.ko" "$1.c"
}

@test "a command gets its arguments, input and files, and gives back its streams, files and status" {
	mkdir -p 'a folder/tree/deep' results
	head -c 3M /dev/urandom >'a folder/big file'
	echo leaf >'a folder/tree/deep/leaf'
	echo '#include <math.h>
	      int main(int n) { return cbrt(n * 343) + 0.5; }' | cc -x c - -o client -lm
	run -7 --separate-stderr vm --put 'a folder/big file' --put 'a folder/tree/' --put client \
		--get results/copy -- sh -c '
		printf "[%s]" "$@"; cat tree/deep/leaf; echo aside >&2
		cat >copy; cmp copy "big file" && test -c /dev/alloclab &&
			test -d /sys/kernel/debug/alloclab -a -d /sys/kernel/tracing/events &&
			ls /sys/class/net && alloclab --version >/dev/null && ./client' \
		sh 'two words' '' '$HOME' '"*' <'a folder/big file'
	[ "$output" = $'[two words][][$HOME]["*]leaf\nlo' ]
	[[ $stderr == *aside ]]
	cmp results/copy 'a folder/big file'
}

@test "at a terminal there is a shell, which gets Ctrl-C and the window's size" {
	wait_for() { until grep -qs -e "$1" -e '^ended' screen; do sleep 0.2; done; }
	type_keys() {
		wait_for 'guest:/work# ' && echo 'stty size; echo go$((1 + 1)); sleep 1000'
		wait_for go2 && sleep 1 && printf '\003'
		wait_for '\^C' && sleep 1 && echo 'exit 5'
		wait_for ended
	}
	type_keys 3>&- | timeout 300 script -qefc 'stty rows 33 cols 91; before=$(stty -g)
		alloclab vm --cpus 1 --timeout 250; echo "status $?"
		[ "$(stty -g)" = "$before" ] && echo restored; echo ended' screen >/dev/null
	[[ $(cat screen) == *'33 91'*'status 5'*restored* ]]
}

@test "--no-load leaves the module to the user, and a file that was not made is not invented" {
	echo old >result
	run -1 vm --no-load --get result -- \
		sh -c '! test -e /dev/alloclab && insmod alloclab.ko && ls /dev/alloclab'
	[[ $output == */dev/alloclab*'left no file for --get result' ]]
	[ "$(cat result)" = old ]
}

@test "a panic is reported with the kernel's log, after all that was printed before it" {
	# Init's CPU is taken from it, as it may be by a busy host.
	cat >crash.c <<-'END'
		#define _GNU_SOURCE
		#include <fcntl.h>
		#include <sched.h>
		#include <stdio.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static void pin(int task, unsigned long mask) { sched_setaffinity(task, 8, (void *)&mask); }
		int main(void)
		{
			volatile int *taken = mmap(0, 4, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
			int trigger = open("/proc/sysrq-trigger", O_WRONLY);
			pin(0, 1), pin(1, 2);
			if (!fork()) {
				pin(0, 2);
				sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 });
				for (;;) *taken = 1;
			}
			while (!*taken) sched_yield();
			for (int i = 1; i <= 100; i++) dprintf(1, "%d\n", i);
			return write(trigger, "c", 1);
		}
	END
	cc crash.c -o crash
	run -125 --separate-stderr vm --cpus 2 --put crash -- ./crash
	[ "$output" = "$(seq 100)" ]
	[[ $stderr == *'kernel panicked'*'sysrq triggered crash'* ]]
}

@test "a command that never ends is stopped at the time limit" {
	prints 124 '*time limit*' vm --timeout 1 -- sleep 1000
}

@test "a kernel that locks up is reported as hung, with the place" {
	build_module spin <<-'END'
		static int __init start(void) { preempt_disable(); for (;;) cpu_relax(); return 0; }
	END
	run -124 vm --put spin.ko -- sh -c 'echo 1 >/proc/sys/kernel/watchdog_thresh; insmod spin.ko'
	[[ $output == *'the guest hung'*'soft lockup'*'[spin]'* ]]
}

@test "switching a static key under other CPUs' feet does not panic an emulated guest" {
	build_module flip <<-'END'
		#include <linux/kthread.h>
		#define EIGHT(x) x x x x x x x x
		static DEFINE_STATIC_KEY_FALSE(key);
		static int spin(void *unused)
		{
			for (;;) { EIGHT(if (static_branch_unlikely(&key)) barrier();) cond_resched(); }
			return 0;
		}
		static int __init start(void)
		{
			for (int i = 0; i < 3; i++) kthread_run(spin, NULL, "spin");
			for (int i = 0; i < 100; i++) { static_branch_inc(&key); static_branch_dec(&key); }
			return 0;
		}
	END
	vm --cpus 4 --strict --module flip.ko -- true
}

@test "an emulated x86 guest is told its clock's rate, and has one CPU until it can survive stale code" {
	ALLOCLAB_NO_KVM=1 run -0 --separate-stderr vm --cpus 3 --no-load -- sh -c 'nproc; dmesg'
	[ "${lines[0]}" = 3 ]
	if [[ $(uname -m) == x86_64 ]]; then
		[[ $output == *'Brought up 1 node, 1 CPU'*'stale_code: '*'Processor 1'*'Processor 2'* ]]
		[[ $output != *'switching to SMP code'* ]]
		[[ $output =~ tsc_early_khz=([0-9]+)([0-9]{3}) ]]
		[[ $output == *"tsc: Detected ${BASH_REMATCH[1]}.${BASH_REMATCH[2]} MHz"* ]]
	fi
}

@test "maxcpus= leaves the other CPUs offline" {
	run -0 --separate-stderr vm --cpus 2 --no-load --append maxcpus=1 -- \
		cat /sys/devices/system/cpu/offline
	[ "$output" = 1 ]
}

@test "a breakpoint that really is in the code still oopses" {
	build_module trap <<-'END'
		#ifdef CONFIG_X86
		static int __init start(void) { asm volatile("int3"); return 0; }
		#else
		static int __init start(void) { asm volatile("brk 0x123"); return 0; }
		#endif
	END
	run -125 vm --put trap.ko -- insmod trap.ko
	[[ $output == *'[trap]'* ]]
}

@test "a module built from any folder loads, and its warning fails a strict run" {
	mkdir 'my work'
	echo '#define NOISE "on purpose"' >'my work/noise.h'
	build_module 'my work/noisy' <<-'END'
		#include "noise.h"
		static int __init start(void) { WARN(1, NOISE); return 0; }
	END
	prints 125 '*gave a warning*on purpose*my work/noisy.c:3*' vm --strict --module noisy.ko -- true
}

@test "--gdb holds the command until a debugger can stop in the module" {
	vm --gdb -- sh -c 'echo alloc 20 >/sys/kernel/debug/alloclab/buddy/request' 2>notice 3>&- &
	until grep -q 'gdb -q -x' notice; do
		kill -0 $!
		sleep 0.2
	done
	run -0 timeout 300 gdb -q -batch -x "$(grep -o '/tmp/.*' notice)" \
		-ex 'break buddy_alloc' -ex continue -ex 'print request->size' -ex delete -ex detach
	[[ $output == *', buddy_alloc ('*'buddy.c'*$'\n$1 = 20\n'* ]]
	wait $!
}

@test "mistakes are named before anything boots" {
	mkdir a b
	touch a/same b/same
	prints 2 '*absent: No such file*' vm --put absent -- true
	prints 2 '*both be same*' vm --put a/same --put b/same -- true
	prints 2 '*cannot write nowhere/file*' vm --get nowhere/file -- true
	prints 2 '*stock, stock-6.1, debug or lean*' vm --kernel debgu -- true
	prints 2 '*needs --build-tree*' vm --kernel a/same -- true
	prints 2 '*not a whole bundle*' vm --unpack a/same
}

@test "doctor names what is missing, with the command that mends it" {
	run -0 alloclab doctor
	mkdir bin
	ln -s "$(command -v apt-get)" bin
	run -1 env PATH="$PWD/bin" "$ROOT/build/alloclab" doctor
	[[ $output == *'MISSING  guests'*'apt-get install qemu-system-'* ]]
}
