#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab compare.
# shellcheck disable=SC2154

load helpers

@test "each row has the figures that run gives" {
	run -0 alloclab compare "$EXAMPLES/traces/ls.mtrace.gz" --json
	[ "$(json '.rows | length')" -ge 6 ]
	for spec in buddy segfit; do
		[ "$(json ".rows[] | select(.allocator == \"$spec\") | del(.time_ns, .best, .failures)")" = \
			"$(alloclab run "$EXAMPLES/traces/ls.mtrace.gz" -a $spec --json | jq -c .)" ]
	done
}

@test "a row with a failure wins nothing" {
	run -0 alloclab compare gen:worst:for=bump --size 64K -a bump -a buddy --json
	[ "$(json '[.rows[] | [.failures > 0, (.best | index("cost") != null)]]')" = '[[true,false],[false,true]]' ]
	run -0 alloclab compare gen:worst:for=bump --size 64K -a bump -a buddy
	[[ ${lines[2]} == bump* && ${lines[2]} != *'*'* && ${lines[3]} == buddy*'%*'* ]]
	[ ${#lines[1]} = ${#lines[2]} ]
}

@test "each allocator comes last on its worst workload" {
	local name spec key rival
	while read -r name spec key rival; do
		run -0 alloclab compare "gen:worst:for=$name" -a "$spec" -a buddy -a slab -a "$rival" --json
		[ "$(json ".rows | .[0].allocator as \$own | max_by($key) | .allocator == \$own")" = true ]
	done <<-'END'
		bump bump -.utilisation segfit
		pool pool:size=1K -.utilisation segfit
		freelist freelist .cost segfit
		bitmap bitmap -.utilisation segfit
		buddy buddy -.utilisation segfit
		slab slab -.utilisation segfit
		segfit segfit -.utilisation slab:classes=fine
	END
}

@test "a pipe is replayed for every row" {
	run -0 alloclab compare - <(echo 'alloc a 9') -a buddy -a slab --json <<<'alloc a 7'
	[ "$(json '[.rows[].peak_live_bytes]')" = '[7,7,9,9]' ]
}

@test "CSV quotes a SPEC's commas, and keeps a file's name from being a formula" {
	echo 'alloc a 7' >'=1+"1"'
	run -0 alloclab compare '=1+"1"' -a slab:slab=128,keep=1 --csv
	[[ ${lines[0]} == input,allocator,size,* ]]
	[[ ${lines[1]} == "\"'=1+\"\"1\"\"\",\"slab:slab=128,keep=1\",67108864,"* ]]
}

@test "a rejection is a fault, and bad input prints no table" {
	printf 'alloc a 7\nfree a\nfree a\n' >twice.al
	run -1 --separate-stderr alloclab compare twice.al -a buddy
	[[ $stderr == twice.al:3:*double-free* && $output == *buddy* ]]
	run -2 --separate-stderr alloclab compare twice.al missing.al
	[ -z "$output" ]
}

@test "explicit freeing stands beside the collectors, and frees cycles too" {
	run -0 alloclab compare gen:cycles:count=400 --json
	[ "$(json '.rows[] | select(.allocator == "refcount") | .leaked_objects > 390')" = true ]
	[ "$(json '.rows[] | select(.explicit_free) | .freed_objects > 390')" = true ]
	[ "$(json '[.rows[].allocs] | unique | length')" = 1 ]
}

@test "a sweep shows a larger heap needing fewer collections" {
	run -0 alloclab compare gen:trees:depth=6,count=9000 -a copying --sweep 64K..256K,1M --json
	[ "$(json '[.rows[].size / 1024]')" = '[64,128,256,1024]' ]
	[ "$(json '[.rows[].collections] | . == (unique | reverse)')" = true ]
}

@test "--cache shows what reuse does for locality" {
	run -0 alloclab compare gen:stack:live=20,count=2000 -a bump -a slab --cache=size=8K --json
	[ "$(json '.rows[0].cache_misses > 2 * .rows[1].cache_misses')" = true ]
	run -2 alloclab compare gen:stack --cache=line=48
}
