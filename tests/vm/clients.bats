#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What a user starts from the host: the example client, and `stat`.

load ../cli/helpers

@test "stat boots a guest for the raw ioctl example, and counts its requests" {
	cc -Wall -Werror -I"$ROOT/kmod" "$EXAMPLES/raw_ioctl.c" -o client
	run -0 --separate-stderr timeout 600 alloclab stat --json -- ./client
	[[ $output == '{"allocs":'*2,*'"frees":'*1,*'"allocator":'*'"buddy"'*'"name":'*'"client"'* ]]
	# shellcheck disable=SC2154 # set by run
	[[ $stderr == *'hello: 32 bytes at offset 128'* ]]
}

@test "live counters need a device, and the message says what to try" {
	prints 2 '*alloclab stat -- COMMAND*' alloclab stat
}
