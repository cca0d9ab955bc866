#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A full disk, a closed pipe or Ctrl-C leaves no half-written file, scratch folder or process.
# shellcheck disable=SC2016

load helpers
load lab.bash

setup() {
	enter_scratch
	mkdir tmp
	export TMPDIR=$PWD/tmp
}

# Starts a command as a terminal would: in a process group of its own, and able to hear Ctrl-C.
start() {
	setsid env --default-signal=INT "$@" 3>&- &
	job=$!
}

press_ctrl_c() {
	local status=0
	kill -INT -- -"$job"
	wait "$job" || status=$?
	[ $status = 130 ]
}

is_empty() { [ -z "$(ls -A "$1")" ]; }

@test "Ctrl-C while a report is made leaves the old page" {
	mkdir out
	echo old >out/page.html
	mkfifo input
	start alloclab report input --in host --size 1M -o out/page.html
	exec 4>input
	eventually compgen -G 'out/*.part'
	press_ctrl_c
	[ "$(cat out/*)" = old ]
}

@test "a killed recorder leaves no spool" {
	start alloclab record -o t -- sleep 1000
	eventually compgen -G 'tmp/*/[0-9]*'
	kill -KILL -- -"$job"
	eventually is_empty tmp
}

@test "a killed check leaves no scratch folder" {
	solved contest
	start alloclab lab check work >/dev/null
	eventually compgen -G 'tmp/*/work/runner'
	kill -KILL "$job"
	eventually is_empty tmp
}

@test "Ctrl-C while a guest waits for its debugger leaves no socket and no QEMU" {
	start alloclab vm --cpus 1 --timeout 300 --gdb -- true 2>notice
	eventually grep -q 'gdb -q -x' notice
	folder=$(dirname "$(grep -o '/tmp/.*' notice)")
	qemu=$(pgrep -P "$job" qemu)
	[ -S "$folder/socket" ]
	press_ctrl_c
	eventually test ! -e "$folder"
	eventually has_ended "$qemu"
}

@test "no QEMU outlives a killed alloclab" {
	start alloclab vm --timeout 300 -- sleep 1000
	eventually pgrep -P "$job" qemu
	qemu=$(pgrep -P "$job" qemu)
	kill -KILL "$job"
	eventually has_ended "$qemu"
}

@test "a closed pipe ends the guest that was writing to it" {
	mkfifo pipe
	exec 4<>pipe
	start env --default-signal=PIPE alloclab vm --cpus 1 --timeout 300 -- yes >pipe 4>&-
	read -r word <&4
	qemu=$(pgrep -P "$job" qemu)
	exec 4>&-
	eventually has_ended "$qemu"
	[ "$word" = y ]
}

@test "a full disk is named, and leaves the old page or trace" {
	run -0 alloclab vm --cpus 1 --timeout 300 -- sh -c '
		mkdir small && mount -t tmpfs -o size=12k small small && cd small || exit
		echo old | tee page >trace
		alloclab report gen:random:count=100 -o page; echo "status $?"
		alloclab record -o trace -- alloclab compare gen:random:count=9 >/dev/null; echo "status $?"
		grep . *'
	[ "$output" = 'alloclab: cannot write page: No space left on device
status 2
alloclab: cannot write trace: No space left on device
status 2
page:old
trace:old' ]
}

@test "a full disk is not blamed on the student's code" {
	alloclab lab start buddy work >/dev/null
	mock_full_disk
	LD_PRELOAD=$PWD/full-disk.so prints 2 '*make room, or set TMPDIR' alloclab lab check work
	LD_PRELOAD=$PWD/full-disk.so prints 2 '*make room, or set TMPDIR' alloclab run gen:stack -a work/buddy.c
}

@test "an edition that cannot be finished leaves nothing in the way of the next try" {
	mkdir out
	run -2 alloclab lab export out/edition/ ./no-such-lab
	is_empty out
	run -153 sh -c 'ulimit -f 8; alloclab lab export out/edition/'
	eventually is_empty out
	alloclab lab export out/edition/
	[ "$(ls -A out)" = edition ]
}
