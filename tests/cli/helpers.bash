# SPDX-License-Identifier: GPL-2.0
# For every Bats file: `alloclab` is on the PATH, and each test starts in an empty folder.
# A file that has a setup() of its own calls enter_scratch.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
SHARED=$ROOT/../shared
EXAMPLES=$ROOT/userspace/examples
LABS=$ROOT/userspace/course/labs
PATH=$ROOT/build:$PATH
export ROOT SHARED EXAMPLES LABS PATH

enter_scratch() { cd "$BATS_TEST_TMPDIR" || return; }

setup() { enter_scratch; }

# prints STATUS PATTERN COMMAND...: it exits with that status, and all of its output matches the glob.
# shellcheck disable=SC2053,SC2154 # the pattern is a glob, and `run` sets output
prints() {
	run "-$1" "${@:3}"
	[[ $output == $2 ]]
}

# json FILTER: what jq makes of the output of the last `run`.
json() { jq -c "$1" <<<"$output"; }

# eventually COMMAND...: waits up to two minutes for it to succeed.
eventually() {
	for _ in {1..1200}; do
		"$@" >/dev/null && return
		sleep 0.1
	done
	return 1
}

has_ended() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

# Builds full-disk.so. A program that preloads it finds every disk nearly full.
mock_full_disk() {
	cc -shared -fPIC -o full-disk.so -x c - <<-'END'
		#include <sys/statvfs.h>
		int statvfs(const char *path, struct statvfs *disk)
		{
			*disk = (struct statvfs){ .f_frsize = 4096, .f_blocks = 1000, .f_bavail = 10 };
			return 0;
		}
	END
}
