#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `-a ./mine.c` on the host.

load helpers

setup() {
	enter_scratch
	mkdir 'my work'
	MINE='my work/mine.c'
	cp "$LABS/buddy/solution/buddy.c" "$MINE"
}

@test "a plug-in is measured like the built-in allocator that it copies" {
	input=gen:random:count=500,live=50,min=16
	alloclab run $input -a "$MINE" --size 64K --steps --json >mine
	alloclab run $input -a buddy --size 64K --steps --json >builtin
	same='[.allocs, .frees, .peak_live_bytes, [.steps[].offset]]'
	[[ $(jq -c "$same" mine) == "$(jq -c "$same" builtin)" ]]
	jq -e '.searched > 5000 and .metadata_bytes > 320 and .metadata_bytes < 32768' mine
}

@test "compare takes it, with options, and leaves nothing behind" {
	mkdir scratch
	TMPDIR=$PWD/scratch alloclab compare gen:vectors:count=20,live=5,max=500 -a "$MINE" -a "$MINE:guard=on" --csv >table
	[[ $(grep -c mine.c table) == 2 && -z $(ls scratch) ]]
}

@test "bad frees never reach it" {
	run -1 --separate-stderr alloclab run - -a "$MINE" --size 1K --steps --json <<<$'alloc a 40\nfree @16\nfree a\nfree a\nalloc b 1K'
	[[ $(jq -r '[.steps[].status] | join(" ")' <<<"$output") == 'ok invalid-free ok double-free ok' ]]
}

@test "compiler errors name the file as it was given" {
	sed -i '20s/.*/nonsense/' "$MINE"
	run -2 alloclab run - -a "$MINE" <<<'alloc a 1'
	[[ $output == *'my work/mine.c:2'[01]:*error* ]]
}

@test "invalid C that only newer compilers refuse is refused by all" {
	printf '%s\n' '#include "alloclab_plugin.h"' 'u64 my_alloc(u64 size) { return &size; }' >mine.c
	prints 2 '*mine.c:2:*error*int-conversion*does not compile' alloclab run gen:stack -a ./mine.c
}

@test "AddressSanitizer sees its stack" {
	sed -i 's/^\tu64 order = 0;/\tu64 few[2] = { 0 }, *volatile at = few, order = at[size];/' "$MINE"
	prints 1 '*stack-buffer-overflow*crash: my_alloc(2)*' alloclab run - -a "$MINE" <<<'alloc a 2'
}
