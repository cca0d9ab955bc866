#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# record --kernel, beside the kernel's own counters.
# shellcheck disable=SC2016,SC2154

load helpers

# agrees LAYER WORK...: the trace's change is within 2% of that in the kernel's counters.
agrees() {
	run -0 "$ROOT/tests/cli/record-kernel/agreement" "$@"
	read -r kernel trace <<<"$output"
	((kernel > 3000 && 50 * (trace - kernel) <= kernel && 50 * (kernel - trace) <= kernel))
}

@test "slab agrees with /proc/slabinfo over fork, exec and batches of RCU frees" {
	agrees slab exec rcu
	grep -q ' kmem_cache_free: call_site=[a-z][^ ]*+0x.* name=maple_node$' slab.ftrace
	grep -q ' kfree: call_site=k.*free_rcu' slab.ftrace
}

@test "pages agrees with /proc/vmstat over vmalloc, split huge pages and compaction" {
	agrees pages vmalloc split compact
}

@test "kprobes that work by a trap, as the debug kernel's may, lose nothing and upset no lock" {
	cat >inside <<-'END'
		echo 0 >/proc/sys/debug/kprobes-optimization
		work='for n in 1 2; do for i in $(seq 20); do /bin/true; done & done; wait'
		for layer in slab pages; do alloclab record --kernel $layer -o $layer -- sh -c "$work"; done
	END
	run -0 alloclab vm --kernel debug --strict --timeout 600 --put inside --get slab --get pages -- sh inside
	(($(wc -l <slab) > 5000 && $(wc -l <pages) > 1000))
	run -1 grep '^# ended early' slab pages
}

@test "a guest's streams and status pass through, and carrying the trace out is not in it" {
	run -3 --separate-stderr alloclab record --kernel slab -o t.gz -- \
		sh -c 'echo hello; printf "a\036\036b\n" >&2; ls -lR /usr >/dev/null; exit 3'
	[[ $output == hello && $stderr == *$'a\036\036b' ]]
	alloclab run t.gz --json | jq -e '.allocs > 100 and .frees > 100'
	(($(zgrep -c '^ *init-1 ' t.gz) < 10))
}

@test "a trace longer than the ring is whole, and one that cannot be written ends cleanly" {
	cat >inside <<-'END'
		fill='for n in 1 2; do dd if=/dev/zero of=/tmp/$n bs=1M count=100 2>/dev/null & done; wait'
		alloclab record --kernel pages -o whole -- sh -c "$fill; rm /tmp/[12]"
		echo stopping >&2
		alloclab record --kernel pages -o short -- \
			sh -c "kill -STOP \$PPID; $fill; kill -CONT \$PPID; sleep 1; rm /tmp/[12]"
	END
	run -0 --separate-stderr alloclab vm --timeout 600 --put inside --get whole --get short -- sh inside
	[[ $stderr == *stopping*'ends early'* && $stderr != *'ends early'*stopping* ]]
	run -0 --separate-stderr alloclab run whole -a buddy --size 512M --json
	jq -e '.peak_live_bytes > 200 * 1048576 and .live_blocks < 512' <<<"$output"
	[ -z "$stderr" ]
	run -0 --separate-stderr alloclab run short -a buddy --size 512M
	[[ $stderr == short:*'the recording ended early'* ]]
	run -1 grep ' rm-' short
}
