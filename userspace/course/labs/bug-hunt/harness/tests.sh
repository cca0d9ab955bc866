# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The tests of bug-hunt. After `. ./tests.sh`, suite is of use by hand too.

clean_up() {
	for module in queue_test queue planted; do
		rmmod $module 2>/dev/null
	done
}

load() {
	[ -e /dev/alloclab ] || insmod alloclab.ko
	insmod "$@" || fail not-loaded "$(dmesg | tail -n 1)"
}

# suite [MODULE PARAMETER]: runs queue_test.c, on queue.c unless another queue is named.
suite() {
	load "${1-queue.ko}" ${2:+"$2"}
	load queue_test.ko
	cat /sys/kernel/debug/kunit/*/results
	clean_up
}

test_mended() {
	load queue.ko moves="$1"
	found=$(dmesg | sed -n 's/.*probe: //p' | tail -n 1)
	[ "$found" = clean ] || fail "${found%%:*}" "${found#*: }"
}

expect_pass() {
	results=$(suite "$@")
	if echo "$results" | grep 'not ok'; then
		fail own-test-fails "a case fails on a queue that should pass it"
	fi
}

test_suite() {
	expect_pass
	[ "$(echo "$results" | grep -c '^  *ok ')" -ge 5 ] || fail too-few "write five cases or more"
}

test_catches() {
	[ -e /tmp/passes ] || expect_pass planted.ko planted=0
	touch /tmp/passes
	suite planted.ko planted="$1" | grep -q 'not ok' ||
		fail fault-missed "every case passes with this fault put back"
}
