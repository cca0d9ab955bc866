#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The cache of guest kernels stays usable whatever happens while it is being filled.

load helpers

# fill COMMANDS: makes the entry `thing` as the set-up scripts would.
fill() {
	# shellcheck disable=SC2016
	ALLOCLAB_CACHE=$PWD/cache bash -ec '. "$ROOT/userspace/setup/cache.sh"; cached thing sh -c "$0"' "$1"
}

@test "a failed or killed fill leaves no entry, and the next starts afresh" {
	run ! fill 'touch half; false'
	[ ! -e cache/thing ]
	# shellcheck disable=SC2016
	run ! fill 'touch half; kill -KILL $PPID'
	[ ! -e cache/thing ]
	run -0 fill 'touch whole'
	[ "$(ls "$output")" = whole ]
}

@test "of two commands at once, one fills the entry and both get it" {
	fill 'echo once >>../count; sleep 0.3' >first 3>&- &
	fill 'echo once >>../count; sleep 0.3' >second
	wait $!
	[ "$(cat cache/count)" = once ]
	[ -d "$(cat first)" ]
	cmp first second
}
