#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What `bench` reports, and what it refuses. How fast anything is belongs to `make bench`.

load helpers

allocators() { jq -r '[.rows[].allocator] | join(" ")' <<<"$output"; }

@test "ours and every peer get a row for a trace, named by the file's base name" {
	run -0 --separate-stderr alloclab bench --json --samples 3 --only '*.gz' "$EXAMPLES/traces/ls.mtrace.gz"
	[ "$(allocators)" = 'slab:percpu=on slab segfit glibc mimalloc jemalloc tcmalloc' ]
	jq -e '.missing == [] and all(.rows[]; .workload == "ls.mtrace.gz" and .fastest_ns > 0 and
		.fastest_ns <= .ns_per_op and .ns_per_op <= .slowest_ns)' <<<"$output"
}

@test "blocks can be freed from another thread" {
	run -0 --separate-stderr alloclab bench --json --samples 1 --only remote -a buddy:percpu=on
	jq -e '.missing == [] and .rows[0].allocator == "buddy:percpu=on"' <<<"$output"
}

@test "a peer that cannot be loaded is named, with its package" {
	: >libmimalloc.so
	LD_LIBRARY_PATH=$PWD run -0 alloclab bench --samples 1 --only pairs-1
	[[ $output == *'no figure for mimalloc'*libmimalloc-dev* && $output == *tcmalloc* ]]
}

@test "an allocator that fails a request gets no figure" {
	run -0 --separate-stderr alloclab bench --json --samples 1 --only pairs-1024 -a pool:size=16
	jq -e '.missing[0].allocator == "pool:size=16" and all(.rows[]; .peer)' <<<"$output"
}

@test "a script that would harm a peer is refused by its line" {
	printf 'alloc a 8\nfree a\nfree a\n' >twice.al
	prints 2 '*twice.al:3:*' alloclab bench twice.al
}

@test "a pattern that matches nothing, or a misspelt allocator, is an error" {
	prints 2 "*no workload matches 'nothing'*" alloclab bench --only nothing
	prints 2 "*no allocator 'slob'*" alloclab bench -a slob
}

@test "list shows each option with its default first, and refuses an unknown name" {
	run -0 alloclab list
	[[ $output == *'fit=first|next|best|worst'* && $output == *generational* && $output == *vectors* ]]
	prints 2 '*choose from bump*' alloclab list slob
}
