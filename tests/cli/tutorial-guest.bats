#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Follows docs/tutorial.md from start to end, in a copy of the tree, since it edits the source.
# shellcheck disable=SC2153,SC2154

load helpers
load docs

# stage_of TREE: the folder in which userspace/setup/module compiles that tree's module.
stage_of() (
	# shellcheck source=userspace/setup/kbuild.sh
	. "$ROOT/userspace/setup/kbuild.sh"
	echo "$cache/modules/$(echo "$(realpath "$1") $(build_tree stock)" | digest)"
)

# The copy takes the objects of the program and of the module, so that only the edit is compiled.
# Kbuild's records of its commands and its lists of objects hold whole paths, which must follow.
setup() {
	local ours
	mkdir -p "$BATS_TEST_TMPDIR/tree/build"
	cd "$BATS_TEST_TMPDIR/tree" || return
	cp -a "$ROOT"/{Makefile,Kbuild,kmod,userspace} .
	mkdir tests && cp -a "$ROOT"/tests/*.mk tests
	find "$ROOT/build" -mindepth 1 -maxdepth 1 \( -type f -o -name obj -o -name pic \) \
		-exec cp -at build {} +
	ours=$(stage_of "$ROOT") stage=$(stage_of .)
	[[ -d $ours ]] || return 0
	flock "$ours/lock" cp -aT "$ours" "$stage"
	grep -rlIFZ "$ours" "$stage" | xargs -0r sed -i "s|$ours|$stage|g"
}

teardown() { rm -rf "$stage"; }

# The reader's first terminal. A guest that waits for gdb stays in the background, and its
# folder's random name is shown as XXXXXX.
alloclab() {
	[[ $1 == vm ]] || { timeout 600 alloclab "$@"; return; }
	[[ $2 == --gdb ]] || { command alloclab vm --timeout 300 "${@:2}"; return; }
	command alloclab vm --timeout 300 "${@:2}" >terminal 2>&1 &
	until grep -qs 'gdb -q -x' terminal; do
		kill -0 $! || break
		sleep 0.1
	done
	sed 's/\(alloclab-gdb\.\)[^/]*/\1XXXXXX/' terminal
}

# The second terminal. After it comes what the guest's command then printed in the first.
gdb() {
	COLUMNS=1000 timeout 300 gdb "${@/*XXXXXX*/$(grep -o '/tmp/alloclab-gdb.*' terminal)}" 2>&1 |
		sed 's/^\((gdb) \)*//' && wait $! && sed '1,/gdb -q -x/d' terminal
}

follow_tutorial() {
	split_page docs/tutorial.md console
	{ declare -f alloclab gdb && write_script; } >../script
	env -u MAKEFLAGS -u MAKELEVEL bash ../script >../transcript 3>&- || true
	check_page docs/tutorial.md ../transcript
}

@test "the tutorial prints what it says, and leaves the source as it found it" {
	run -0 untraced follow_tutorial
	diff -r "$ROOT/kmod" kmod
}
