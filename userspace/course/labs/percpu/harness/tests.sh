# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The tests of percpu. After `. ./tests.sh`, on and attach are of use by hand too.

depot=/sys/kernel/debug/depot

# on CPU VERB [COUNT]: makes requests from one CPU, and shows the state that they leave.
on() {
	cpu=$1
	shift
	taskset -c "$cpu" sh -c "echo $* >$depot" 2>/dev/null
	echo "on $cpu $*: $(cat $depot)"
}

attach() {
	mount -t bpf bpf /sys/fs/bpf 2>/dev/null
	./counter attach
}

# A detached program lets go of the module a moment later.
clean_up() {
	rm -f /sys/fs/bpf/count /sys/fs/bpf/counts
	for _ in $(seq 300); do
		[ -e $depot ] || break
		rmmod cache || sleep 0.1
	done
}

# step CPU VERB COUNT STATE...: the state must then start like this.
step() {
	[ -e $depot ] || insmod cache.ko || fail not-loaded "$(dmesg | tail -n 1)"
	said=$(on "$1" "$2" "$3")
	shift 3
	echo "$said"
	[ "$(echo "$said" | wc -l)" = 1 ] || exit 1
	case "${said#*: } " in
	"$* "*) ;;
	*) fail wrong-state "that should have left $*" ;;
	esac
}

test_locked() {
	n=$(pick 5 20)
	step 0 locked-alloc "$n" held="$n" depot=$((32 - n)) cpu0=0 cpu1=0 refused=0 trips="$n"
	step 1 locked-free "$n" held=0 depot=32 cpu0=0 cpu1=0 refused=0 trips=$((2 * n))
}

test_locked_empty() {
	step 0 locked-alloc 34 held=32 depot=0 cpu0=0 cpu1=0 refused=2 trips=34
}

test_refill() {
	step 0 alloc 1 held=1 depot=28 cpu0=3 cpu1=0 refused=0 trips=1
	step 0 alloc 3 held=4 depot=28 cpu0=0 cpu1=0 refused=0 trips=1
	step 1 alloc 5 held=9 depot=20 cpu0=0 cpu1=3 refused=0 trips=3
}

test_short_refill() {
	step 0 locked-alloc 30 held=30
	step 0 alloc 1 held=31 depot=0 cpu0=1 cpu1=0 refused=0 trips=31
}

test_flush() {
	step 0 alloc 12 held=12 depot=20 cpu0=0 cpu1=0 refused=0 trips=3
	step 1 free 8 held=4 depot=20 cpu0=0 cpu1=8 refused=0 trips=3
	step 1 free 1 held=3 depot=24 cpu0=0 cpu1=5 refused=0 trips=4
}

test_drain() {
	step 0 alloc 1 held=1 depot=28
	step 1 alloc 2 held=3 depot=24
	step 0 drain 1 held=3 depot=29 cpu0=0 cpu1=0
}

test_last_blocks() {
	step 1 alloc 1 held=1 depot=28 cpu0=0 cpu1=3
	step 0 alloc 31 held=32 depot=0 cpu0=0 cpu1=0 refused=0
	step 0 alloc 1 held=32 depot=0 cpu0=0 cpu1=0 refused=1
}

test_count() {
	a=$(pick 5 12) b=$(pick 1 4 b)
	step 0 locked-alloc 1 held=1
	attach || fail not-attached "the kernel refused count.bpf.o"
	step 0 locked-alloc "$a" held=$((1 + a))
	step 1 locked-free "$b" held=$((1 + a - b))
	step 1 alloc 1 held=$((2 + a - b))
	expect wrong-count "the map" "trips=$a,$((b + 1)) taken=$a,4 given=0,$b" "$(./counter show)"
}
