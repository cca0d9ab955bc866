# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Runs a guest lab's tests: `sh guest.sh FIRST`. Each line of ./plan is a seed and a command, which
# may use the functions here and in the lab's tests.sh. A test passes if its command succeeds.
#
# For each test it prints "| " lines of output, "! " lines of the kernel's log, and "= STATUS".

# fail SYMPTOM WORDS...
fail() {
	symptom=$1
	shift
	printf '\n%s: %s\n' "$symptom" "$*"
	exit 1
}

# expect SYMPTOM WHAT WANTED FOUND
expect() {
	[ "$3" = "$4" ] || fail "$1" "$2 should be '$3', but is '$(echo "$4" | head -c 200 | paste -sd ' ')'"
}

# pick LEAST MOST [SALT]: a number that follows from the test's seed.
pick() {
	echo $(($1 + 0x$(echo "$SEED ${3-}" | md5sum | cut -c 1-7) % ($2 - $1 + 1)))
}

# as_student COMMAND...: runs it without root, and for a limited time.
as_student() {
	timeout -s KILL 30 nsenter -S 65534 -G 65534 "$@"
	status=$?
	[ $status != 137 ] || touch /tmp/too-slow
	return $status
}

# shellcheck disable=SC1091 # it is each lab's own
. ./tests.sh
[ $# -gt 0 ] || return 0

chmod 755 .
chmod 600 plan
tail -n "+$(($1 + 1))" plan | while read -r SEED command; do
	dmesg -c >/dev/null
	(eval "$command") </dev/null >/tmp/output 2>&1
	status=$?
	clean_up </dev/null >/dev/null 2>&1
	! rm /tmp/too-slow 2>/dev/null || status=timeout
	tail -c 4000 /tmp/output | tr -d '\000' | grep . | sed 's/^/| /'
	dmesg | head -n 400 | sed 's/^/! /'
	echo "= $status"
done
