#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab quiz.

load helpers

TOPICS=(fits bitmap buddy slab refcount tracing cache arrays)

# The exercise, less the title that names its seed.
body() { alloclab quiz "$@" | tail -n +2; }

# offsets_on ARGUMENT...: the offsets that `run` gives the requests on the sheet, as "0, 64".
offsets_on() {
	sed -nE 's/^  (alloc . [0-9]+|free .)( .*)?$/\1/p' sheet |
		alloclab run - --in host --steps --json "$@" |
		jq -r '[.steps[] | select(.op == "alloc") | .offset // "fails"] | join(", ")'
}

answered_offsets() { sed -n '/^Answers/,$s/^1\. //p' answers | sed -E 's/(^| )[a-z] /\1/g'; }

@test "a seed gives the same sheet on every machine" {
	for topic in "${TOPICS[@]}"; do alloclab quiz "$topic" --seed s1234567; done >sheets
	[ "$(cksum <sheets)" = '3261015384 6286' ]
}

@test "each student gets another exercise, and --answers only adds to the sheet" {
	for topic in "${TOPICS[@]}"; do
		for seed in 1 2 3 'Zoë 4' 5; do body "$topic" --seed "$seed" | cksum; done | sort -u >sums
		[ "$(wc -l <sums)" = 5 ]
		alloclab quiz "$topic" --seed $'5\r' --answers >answers
		[ "$(sed '/^Answers$/,$d' answers)" = "$(alloclab quiz "$topic" --seed 5)" ]
		[ "$(sed -n '/^Answers$/,$p' answers | wc -l)" -gt 8 ]
	done
}

@test "a key changes every exercise, and a missing key is an error" {
	echo 'the first course secret' >one
	echo 'the second course secret' >two
	for topic in "${TOPICS[@]}"; do
		[ "$(body "$topic" --key one)" = "$(body "$topic" --key one)" ]
		[ "$(body "$topic" --key one)" != "$(body "$topic" --key two)" ]
		[ "$(body "$topic" --key one)" != "$(body "$topic")" ]
	done
	prints 2 '*absent*' alloclab quiz buddy --key absent
}

@test "the answers are what run gives for the sheet's requests and numbers" {
	local size unit
	for seed in 1 2 3; do
		alloclab quiz buddy --seed $seed >sheet
		alloclab quiz buddy --seed $seed --answers >answers
		read -r size unit _ < <(grep -oE '[0-9]+ bytes' sheet | tr -dc '0-9\n' | xargs)
		[ "$(offsets_on -a "buddy:min=$unit" --size "$size")" = "$(answered_offsets)" ]

		alloclab quiz slab --seed $seed >sheet
		alloclab quiz slab --seed $seed --answers >answers
		[ "$(offsets_on -a slab:slab=128,large=freelist --size 1K)" = "$(answered_offsets)" ]
	done
}

@test "next fit starts at the first hole, as the sheet says" {
	local first next
	for seed in 1 2 3 4 5 6; do
		read -r _ _ _ first next _ < <(alloclab quiz fits --seed $seed --answers | tail -n 5)
		[[ $first == "$next" && $first == [0-9f]* ]]
	done
}

@test "Cheney's order is breadth first through the sheet's graph" {
	local queue object slots copied
	for seed in 1 2 3 4 5 6; do
		alloclab quiz tracing --seed $seed --answers >answers
		queue=$(sed -n 's/^  roots://p' answers | tr -dc A-H) copied=''
		while [[ $queue ]]; do
			object=${queue:0:1} queue=${queue:1}
			[[ $copied != *$object* ]] || continue
			slots=$(sed -n "s/^       $object //p" answers | tr -dc A-H)
			copied+=$object queue+=$slots
		done
		[ "$(sed -n 's/^   \(.\) to .*/\1/p' answers | tr -d '\n')" = "${copied:-none}" ]
	done
}

@test "an unknown topic lists the known ones" {
	prints 2 '*fits, bitmap, buddy, slab, refcount, tracing, cache, arrays' alloclab quiz heaps
}
