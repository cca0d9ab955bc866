#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The collectors from the command line: the lecture scripts, the workloads and the pause target.
# shellcheck disable=SC2154

load helpers

COLLECTORS=(refcount marksweep copying compact incremental generational)

# figures FILTER INPUT ARGUMENT...
figures() { alloclab run "${@:2}" --in host --json 2>/dev/null | jq -c "$1"; }

@test "p = q frees p's old object and its child, and p = p frees nothing" {
	[ "$(figures '[.freed_objects, .live_objects, .rejected]' "$EXAMPLES/gc/assign.al" -a refcount)" = '[2,1,0]' ]
}

@test "a ring leaks under plain counts, and under nothing else" {
	[ "$(figures '[.leaked_objects, .live_objects]' "$EXAMPLES/gc/ring.al" -a refcount)" = '[3,3]' ]
	for spec in refcount:cycles=on "${COLLECTORS[@]:1}"; do
		[ "$(figures '[.leaked_objects, .freed_objects]' "$EXAMPLES/gc/ring.al" -a "$spec")" = '[0,3]' ]
	done
	run alloclab run "$EXAMPLES/gc/ring.al" -a refcount
	[[ $output == *leaked* ]]
}

@test "the other lecture scripts do what their comments say" {
	[ "$(figures .bytes_copied "$EXAMPLES/gc/shared.al" -a copying --size 256)" = 56 ]
	[ "$(figures '[.collections, .live_objects]' "$EXAMPLES/gc/barrier.al" -a incremental --size 1K)" = '[1,3]' ]
	[ "$(figures '[.collections, .live_objects]' "$EXAMPLES/gc/remembered.al" -a generational --size 256)" = '[2,2]' ]
}

@test "a bad slot, a nil dereference and a free each name their line and cause" {
	run -1 --separate-stderr alloclab run - -a marksweep <<<$'new p refs=1\nset p.1 p\nlet q p.0\nlet r q.0'
	[[ $stderr == *':2: '*slot*':4: '*nil* ]]
	run ! --separate-stderr alloclab run - -a marksweep <<<$'new p\nfree p'
	[[ $stderr == *':2: '*collector* ]]
}

@test "every workload fills a small heap many times over, under every collector" {
	for workload in trees:depth=4 list:length=50 cache:slots=50 stale:slots=50 cycles:length=4; do
		for spec in refcount:cycles=on "${COLLECTORS[@]:1}"; do
			figures . "gen:$workload,count=3000" -a "$spec" --size 16K |
				jq -e '.allocs >= 3000 and .freed_objects > 2700 and .failed + .rejected == 0'
		done
	done
}

@test "stale slots keep their objects until they are cleared" {
	[ "$(figures .live_objects gen:stale:slots=500,count=2000 -a refcount)" -gt 500 ]
	[ "$(figures .live_objects gen:stale:slots=500,count=2000,clear=on -a refcount)" -lt 50 ]
}

@test "with a million live objects, incremental's longest pause is under a twentieth of marksweep's" {
	local list=('gen:list:length=1000000,bytes=8,count=1500000' --size 32M)
	local pause='select(.failed == 0 and .freed_objects > 0 and .residency > 0.7) | .max_pause_work'
	[ $((20 * $(figures "$pause" "${list[@]}" -a incremental))) -le "$(figures "$pause" "${list[@]}" -a marksweep)" ]
}
