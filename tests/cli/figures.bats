#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The figures of run and compare are true or absent, and lead to the right choice.
# shellcheck disable=SC2154

load helpers

LUA=$EXAMPLES/traces/lua.mtrace.gz
SQLITE=$EXAMPLES/traces/sqlite.mtrace.gz

holds() { jq -e "$1" <<<"$output"; }

# A recording that holds 100 blocks of just over 1 MiB.
large_trace() { for i in {1..100}; do printf '+ 0x%x 0x100010\n' $((i << 24)); done; }

same_at_every_size() {
	local size
	for size in 64M 100M 200M 1000M; do
		alloclab compare "$@" --size $size --json | jq -c '[.rows[] | .utilisation * 1000 | round]'
	done >figures
	[[ $(wc -l <figures) == 4 && $(uniq figures | wc -l) == 1 ]]
}

@test "utilisation does not follow the arena's spare room" {
	same_at_every_size "$LUA" -a buddy -a slab -a slab:percpu=on -a segfit -a freelist:split=high
	same_at_every_size gen:vectors:max=1M,live=30,count=300 -a buddy -a slab -a freelist
	run -0 alloclab compare "$LUA" --size 100M -a buddy -a slab --json
	holds '[.rows[] | .utilisation * 1000 | round] == [775, 598]'
}

@test "a recording gets an arena that it fits in, from a file or a pipe" {
	large_trace >large.mtrace
	run -0 alloclab compare large.mtrace --json
	holds '[.rows[] | [.size, .failures, .peak_live_bytes]] | unique == [[268435456, 0, 104859200]]'
	run -0 alloclab run - -a segfit < <(gzip <large.mtrace)
	[[ ${lines[0]} == '<stdin> on segfit, in an arena of 128M'* && $output != *failed* ]]
	run -0 alloclab run <(large_trace) --steps --json
	holds '.size == 268435456 and ([.steps[].status] | unique == ["ok"])'
	alloclab report large.mtrace -o chosen.html
	alloclab report large.mtrace -o given.html --size 256M
	cmp chosen.html given.html
}

@test "a recording's notes come once, however often it is replayed" {
	{ large_trace && printf '+ 0x10'; } >cut.mtrace
	run -0 --separate-stderr alloclab run cut.mtrace
	[[ ${#stderr_lines[@]} == 1 && $stderr == cut.mtrace:101:*cut* ]]
}

@test "an endless pipe of something else is refused, and not copied first" {
	prints 2 '*known format*' timeout 60 alloclab compare - < <(yes)
}

@test "a run that lacked memory shows no figure, and names a size that would do" {
	large_trace >large.mtrace
	run -0 alloclab compare large.mtrace --size 150M -a buddy -a segfit --json
	holds '.rows[0] | .failures > 0 and .size_needed == 268435456 and .best == [] and
		([.utilisation, .internal_fragmentation, .footprint_bytes, .hole_bytes, .cost] | unique == [null])'
	holds '.rows[1] | .failures == 0 and .size_needed == null and .utilisation > 0.95'
	run -0 alloclab compare large.mtrace --size 150M -a buddy -a segfit
	[[ $(tr -s ' ' <<<"${lines[2]}") == 'buddy - - - 25 - -' ]]
	[[ $output == *'buddy failed 25 requests; --size 256M would do.'* ]]
	run -0 alloclab run large.mtrace --size 64M -a segfit
	[[ $output == *'--size 128M would do'* && $output != *%* ]]
	run -0 alloclab run large.mtrace --size 64M -a segfit --json
	holds '[.peak_live_bytes, .cost] == [null, null]'
	prints 0 '*no arena of up to * would do*' alloclab run - <<<'+ 0x10 0x10000000000'
}

@test "the search for a size stops at half of a container's memory" {
	cat >inside <<-'END'
		mkdir /tmp/groups && mount -t cgroup2 none /tmp/groups && mkdir /tmp/groups/container
		echo +memory >/tmp/groups/cgroup.subtree_control
		mount -o bind /tmp/groups/container /sys/fs/cgroup
		for limit in max 268435456; do
			echo $limit >/sys/fs/cgroup/memory.max
			echo '+ 0x10 0x10000000000' | alloclab run - --in host | grep -o 'up to [0-9]*M'
		done
	END
	run -0 --separate-stderr alloclab vm --memory 1G --timeout 300 --put inside -- sh inside
	[ "$output" = $'up to 256M\nup to 128M' ]
}

@test "every byte of a footprint is accounted for, at the peak and at the end" {
	run -0 alloclab compare "$EXAMPLES"/traces/{ls.mtrace,slab-files.ftrace}.gz --size 100M --json \
		-a bump -a freelist:header=16 -a bitmap -a buddy -a slab:classes=fine,percpu=on -a segfit:guard=on
	holds 'all(.rows[]; .footprint_bytes - .metadata_bytes ==
		.peak_live_bytes + .rounding_bytes + .header_bytes + .hole_bytes + .cached_or_dead_bytes)'
	holds 'all(.rows[]; .footprint_bytes - .metadata_bytes == .live_bytes_at_end + .rounding_bytes_at_end +
		.header_bytes_at_end + .hole_bytes_at_end + .cached_or_dead_bytes_at_end)'
	printf 'alloc a 100\nalloc b 20\nalloc c 1\nfree b\n' >three.al
	run -0 alloclab compare three.al -a freelist:header=16 -a bump --json
	holds '[.rows[] | [.live_bytes_at_end, .rounding_bytes_at_end, .header_bytes_at_end,
		.hole_bytes_at_end, .cached_or_dead_bytes_at_end]] == [[101, 27, 32, 48, 0], [101, 27, 0, 0, 32]]'
}

@test "the hints that aligned searches leave are metadata too" {
	local align
	for align in 16 64; do
		for i in {1..2000}; do echo "alloc v$i $((80 - align)) align=$align"; done >$align.al
	done
	run -0 alloclab compare 16.al 64.al -a freelist --json
	holds '.rows | (map(.footprint_bytes - .metadata_bytes) | .[0] - .[1] == 48) and
		.[1].metadata_bytes > .[0].metadata_bytes + 400'
}

@test "the end of a run shows what its survivors pin" {
	awk 'BEGIN { for (i = 0; i < 4096; i++) print "alloc p" i " 4K"
		for (i = 0; i < 4096; i++) if (i % 512) print "free p" i }' >pins.al
	run -0 alloclab run pins.al -a buddy:min=4K --json
	holds '.external_fragmentation == 0 and .external_fragmentation_at_end > 0.9'
	holds '[.pages_at_end, .huge_pages_at_end] == [8, 8]'
	prints 0 '*8 blocks, on 8 pages of 4K, and 8 of 2M*' alloclab run pins.al -a buddy:min=4K
}

@test "dead and cached blocks are waste, and what wastes memory wins nothing" {
	run -0 alloclab compare "$LUA" --json
	holds '.rows[] | select(.allocator == "bump") | .best == [] and .external_fragmentation == 1'
	holds '.verdicts | length == 1 and .[0].wastes_least == "segfit" and .[0].costs_least != "bump"'
	run -0 alloclab compare "$LUA" -a slab -a slab:percpu=on --json
	holds '.rows[1].best == [] and .rows[1].external_fragmentation > .rows[0].external_fragmentation'
	run -0 alloclab compare gen:cycles:count=400 -a refcount -a marksweep -a refcount:cycles=on -a segfit --json
	holds '[.rows[0, 1].best] == [[], []] and .rows[1].residency == null and .rows[1].utilisation == null'
}

@test "an allocator that never takes memory back is not the cheapest, even if its peak is low" {
	local fill_then_free=gen:queue:count=500,live=500
	run -0 alloclab compare $fill_then_free -a bump -a segfit --json
	holds '.rows[0].footprint_bytes < 1.1 * .rows[1].footprint_bytes'
	holds '.rows[0].best == [] and .verdicts[0].costs_least == "segfit"'
	run -0 alloclab compare $fill_then_free -a bump -a segfit
	[[ ${lines[-1]} == 'bump costs 0 steps, but ends with '*' KiB cached or dead.' ]]
}

@test "a collector is not judged by the garbage that it had room for" {
	local trees=gen:trees:depth=6,count=9000
	run -0 alloclab compare $trees --size 256K -a copying -a compact --cache --json
	holds '.verdicts[0] | .wastes_least == null and .costs_least != null'
	holds 'all(.rows[]; .peak_live_bytes == null and (.best | index("cache_miss_rate") == null))'
	run -0 alloclab compare $trees --size 256K -a copying -a compact
	[[ $output != *'wastes least'* && $output == *--sweep* ]]
	run -0 alloclab compare $trees --size 256K -a copying -a refcount --json
	holds '.verdicts[0].wastes_least == "refcount"'
	run -0 alloclab compare $trees -a copying -a compact --json
	holds '[.rows[] | .collections, .best] == [0, [], 0, []] and .verdicts[0].costs_least == null'
}

@test "an input that allocates nothing has no winner" {
	run -0 --separate-stderr alloclab compare - --json <<<'= Start'
	holds 'all(.rows[]; .best == []) and (.verdicts[0] | [.wastes_least, .costs_least] == [null, null])'
}

@test "what a plug-in hides is not known, and its cost is not ranked against a search" {
	cat >wasteful.c <<-'END'
		#include "alloclab_plugin.h"
		static u64 next;
		void my_init(u64 heap_size, u64 option) {}
		u64 my_alloc(u64 size) { return (next += 2048) - 2048; }
		void my_free(u64 offset) {}
	END
	run -0 alloclab compare gen:queue:count=200,live=200,min=2000,max=2000 -a ./wasteful.c -a segfit --json
	holds '.rows[0] | [.internal_fragmentation, .external_fragmentation, .header_bytes] == [null, null, null]'
	holds '.rows[0] | [.splits, .merges] == [null, null]'
	holds '.rows[0].cost == 0 and .rows[0].utilisation > 0.9 and all(.rows[]; .best | index("cost") == null)'
	run -0 alloclab compare gen:queue:count=9,max=2000 -a ./wasteful.c -a segfit --csv
	[[ ${lines[1]} == *,,,* && $output != *null* ]]
	prints 0 '*cached_bytes -*splits -*merges -*' alloclab shell -a ./wasteful.c <<<stats
}

@test "the verdict says which wastes least and which costs least, and by how much" {
	run -0 alloclab compare "$SQLITE" -a slab -a freelist -a segfit
	[[ ${lines[-3]} == 'segfit wastes least: 46.0 KiB, beside 2.0 MiB live. Next is freelist, with '*', 1.2 times as much.' ]]
	[[ ${lines[-2]} == *'segfit costs least: 74,004 steps. Next is freelist, with 208,710, 2.8 times as much.' ]]
	[[ ${lines[-1]} == 'slab costs less, '*' steps, but needs 1.9 times the least footprint.' ]]
	run -0 alloclab compare "$LUA" -a slab -a slab:classes=fine
	[[ ${lines[-1]} == *'costs least: 37,811 steps. Next is slab, with 37,905.' ]]
}

@test "memory is short, and not fragmented, when the whole block would not fit in what is free" {
	{ printf 'new %s bytes=40\n' a b c d && printf 'let b nil\nnew e refs=30\n'; } >objects.al
	run -0 alloclab run objects.al -a marksweep --size 256 --steps
	[[ $output == *'memory is short: that takes 136 bytes, and only 88 are free'* ]]
	printf 'alloc a 32\nalloc b 33\nalloc c 65\nfree b\nalloc d 65\n' >blocks.al
	run -0 alloclab run blocks.al -a buddy --size 256 --steps
	[[ $output == *'memory is short: that takes 128 bytes, and only 96 are free'* ]]
}
