#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab run beside independent counts of real traces, and on awkward inputs with stated results.
# shellcheck disable=SC2016,SC2086,SC2154

load ../helpers

MANUAL='bump freelist bitmap buddy slab segfit'

json() { jq -c "$1" <<<"$output"; }

steps() { run "-$1" --separate-stderr alloclab run "$SHARED/inputs/$2" -a "$3" --size "$4" --steps --json; }

@test "every trace gives the recorded counts" {
	local counts='[.allocs, .frees, .reallocs, .peak_live_bytes, .live_blocks]' answer cases=0
	while read -r answer; do
		for spec in buddy slab; do
			run -0 alloclab run "$SHARED/traces/$(jq -r .trace <<<"$answer")" -a $spec --json
			[ "$(json "$counts")" = "$(jq -c "$counts" <<<"$answer")" ]
		done
		cases=$((cases + 1))
	done <"$SHARED/answers/traces.jsonl"
	[ $cases -ge 8 ]
}

@test "bad frees are rejected by every allocator" {
	for spec in $MANUAL pool:size=64; do
		steps 1 bad-frees.al $spec 64K
		[ "$(json '[.steps[].status == "ok"]')" = '[true,true,false,false,true,false,true,true]' ]
		[ "$(json '.steps[6].offset != .steps[7].offset')" = true ]
	done
	steps 1 bad-frees.al buddy 1K
	[ "$(json '[.steps[2, 3, 5].status]')" = '["invalid-free","invalid-free","double-free"]' ]
}

@test "huge sizes do not wrap" {
	for spec in $MANUAL pool:size=64; do
		steps 0 huge-sizes.al $spec 64K
		[ "$(json '[.failed, .allocs, .frees, .steps[4, 6].status]')" = '[5,1,1,"ok","ok"]' ]
	done
}

@test "an odd arena is all usable, and its roots never merge" {
	steps 0 odd-arena.al buddy 224
	[ "$(json '[.steps[0, 1, 2, 3, 7].offset]')" = '[192,128,0,null,null]' ]
}

@test "a block may be smaller than its alignment" {
	for spec in $MANUAL; do
		steps 1 over-aligned.al $spec 64K
		[ "$(json '.steps | [.[1].offset % 256, .[2].offset % 4096, .[3].status]')" = '[0,0,"invalid-argument"]' ]
	done
}

@test "ragged and early traces give their stated results" {
	local counts='[.allocs, .reallocs, .frees, .live_blocks, .peak_live_bytes]'
	steps 0 ragged.mtrace slab 64M
	[[ $(json "$counts") == '[2,1,1,1,256]' && $stderr == *'ragged.mtrace:10: '*'cut short'* ]]
	steps 0 ragged.rep slab 64M
	[ "$(json "$counts")" = '[4,1,2,2,450]' ]
	steps 2 early-boot.ftrace slab 64M
	[[ $stderr == *'(____ptrval____)'*hash-ptr* ]]
}

@test "every trace gets the same offsets in the kernel as on the host" {
	cat >digests <<-'END'
		for trace in traces/*trace.gz; do
			for spec in buddy slab; do
				alloclab run "$trace" -a $spec --in "$1" --steps --json >steps.json || exit
				echo "$trace $spec $(md5sum <steps.json)"
			done
		done
	END
	cp -r "$SHARED/traces" . && chmod -R u+w traces
	run -0 --separate-stderr alloclab vm --timeout 600 --put traces --put digests -- sh digests kernel
	[ "${#lines[@]}" -ge 16 ]
	[ "$output" = "$(sh digests host)" ]
}
