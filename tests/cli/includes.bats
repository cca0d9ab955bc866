#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The check behind `make lint-includes`, on a copy of the lowest folders.

load helpers

setup() {
	enter_scratch
	(cd "$ROOT" && cp -r --parents docs/folders.txt kmod/{base,uapi} userspace/util "$OLDPWD")
	mkdir kmod/core userspace/{cli,lib}
	touch kmod/core/arena.h userspace/cli/cli.h
	echo '#include "core/arena.h"' >userspace/lib/host.c
	"$ROOT/tests/check-includes"
}

@test "an include that points up is named, with its line and both folders" {
	sed -i '3i #include "cli/cli.h"' userspace/util/files.c
	echo ' # include "../core/arena.h"' >kmod/base/planted.c
	run -1 "$ROOT/tests/check-includes"
	[[ ${lines[0]} == 'kmod/base/planted.c:1: kmod/base includes '*' from kmod/core,'* ]]
	[[ ${lines[1]} == 'userspace/util/files.c:3: userspace/util includes '*' from userspace/cli,'* ]]
}

@test "a command may not reach past the library into the core" {
	cp userspace/lib/host.c userspace/cli
	run -1 "$ROOT/tests/check-includes"
	[[ $output == 'userspace/cli/host.c:1: userspace/cli includes core/arena.h; kmod/core is for '* ]]
}

@test "a new folder must be given its place" {
	mkdir userspace/util/new
	touch userspace/util/new/new.c
	prints 1 'userspace/util/new: this folder is not listed*' "$ROOT/tests/check-includes"
}
