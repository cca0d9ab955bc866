# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The tests of first-look. The student's files run without root; what they did is read from debugfs.

mine=/sys/kernel/debug/alloclab/mine

clean_up() { rmmod alloclab; }

load() {
	insmod alloclab.ko arena=mine:1K:buddy
	chmod 755 /sys/kernel/debug
	chmod -R a+rwX /dev/alloclab /sys/kernel/debug/alloclab
}

ask() { echo "$*" >$mine/request; }
figure() { sed -n "s/^$1 //p" $mine/stats; }

# Each live block as OFFSET+SIZE.
blocks() { sed -n 's/^offset \([0-9]*\) size \([0-9]*\).*/\1+\2/p' $mine/blocks | xargs; }

# Only root may load a module, so the student's insmod notes its arguments for the real one.
test_load() {
	: >/tmp/asked
	chmod 666 /tmp/asked
	as_student sh -c 'insmod() { echo "$@" >/tmp/asked; }; . ./load.sh'
	read -r module parameters </tmp/asked
	[ "${module##*/}" = alloclab.ko ] || fail not-loaded "load.sh does not insmod alloclab.ko"
	echo "$parameters" | xargs insmod alloclab.ko || fail not-loaded "insmod refused: $(dmesg | tail -n 1)"
	[ -d $mine ] || fail wrong-arena "there is no arena called mine"
	expect wrong-arena "its size" 1024 "$(figure size)"
	ask alloc 20
	ask alloc 10
	expect wrong-arena "the layout after allocating 20 and 10 bytes" "0+32 32+16" "$(blocks)"
}

test_carve() {
	load
	as_student sh carve.sh
	expect wrong-blocks "the live blocks" "64+64 512+256" "$(blocks)"
}

test_waste() {
	load
	total=0
	for granted in 64 256; do
		size=$(pick $((granted / 2 + 1)) $((granted - 1)) $granted)
		ask alloc "$size"
		total=$((total + granted - size))
		expect wrong-answer "the output" $total "$(as_student sh waste.sh)"
	done
}

test_free() {
	load
	ask alloc 64
	ask alloc 64
	expect wrong-answer "the status of a good free" 0 "$(as_student ./client free 64)"
	expect wrong-blocks "the live blocks" 0+64 "$(blocks)"
	expect wrong-answer "the status of a double free" 3 "$(as_student ./client free 64)"
	expect wrong-answer "the status of a free inside a block" 4 "$(as_student ./client free 16)"
}

test_get() {
	load
	offset=$(pick 1 900)
	./peek "$offset" "note $(pick 1 99999)"
	expect wrong-answer "the output" "note $(pick 1 99999)" "$(as_student ./client get "$offset")"
}

# Sixteen letters, so that forgetting their NUL changes the block's size.
test_put() {
	load
	text=note-$(pick 10000 99999)-$(pick 10000 99999 more)
	ask alloc 100
	offset=$(as_student ./client put "$text")
	[ -z "$offset" ] || [ "$(figure live_blocks)" != 1 ] ||
		fail block-gone "the block was freed when the client closed the device"
	expect wrong-blocks "the live blocks" "0+128 128+32" "$(blocks)"
	expect wrong-answer "the output" 128 "$offset"
	expect wrong-contents "the text in the block" "$text" "$(./peek 128)"
}

test_full() {
	load
	ask alloc 1024
	as_student ./client put hello
	expect wrong-answer "the exit status" 1 $?
	expect wrong-answer "the number of failed requests" 1 "$(figure failed)"
}
