#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab cache beside the recorded answers of independent simulators.

load ../helpers

@test "every replacement case gives the same hits and misses, in the same order" {
	local policy size outcome blocks cases=0
	while read -r policy size outcome blocks; do
		run -0 alloclab cache - --size "$size" --line 1 --ways full --policy "$policy" \
			--steps --json <<<"${blocks// /$'\n'}"
		[[ $output == *"\"outcome\": \"$outcome\""* ]]
		cases=$((cases + 1))
	done < <(jq -r '[.policy, .lines, .outcome, .blocks[]] | join(" ")' "$SHARED/answers/replacement.jsonl")
	[ $cases -ge 32 ]
}

@test "every Cachegrind case gives the same counts" {
	local trace size ways line policy accesses misses cases=0
	while read -r trace size ways line policy accesses misses; do
		run -0 alloclab cache "$SHARED/traces/$trace" --size "$size" --ways "$ways" \
			--line "$line" --policy "$policy" --json
		[ "$(jq -c '[.accesses, .misses]' <<<"$output")" = "[$accesses,$misses]" ]
		cases=$((cases + 1))
	done < <(jq -r '[.trace, .size, .ways, .line, .policy, .accesses, .misses] | join(" ")' \
		"$SHARED/answers/cachegrind.jsonl")
	[ $cases -ge 4 ]
}
