#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The views on arenas in the kernel.

load ../cli/helpers

setup_file() {
	local guest
	read -ra guest <<<"${ALLOCLAB_VM:---kernel debug}"
	cd "$BATS_FILE_TMPDIR" || return
	cat >views.sh <<-'END'
		printf 'alloc a 20\nalloc b 100\nfree a\nundo\n' >typed
		for home in host kernel; do
			alloclab shell --in $home <typed >shell.$home
			alloclab report gen:random:count=300 -a slab -a segfit --size 1M --in $home -o page.$home
		done
		cmp shell.host shell.kernel && echo same pictures
		cmp page.host page.kernel && echo same page

		alloclab watch buddy --count 2 --interval 50 >frames &
		until grep -q '^live' frames; do sleep 0.1; done
		echo 'alloc 100' >/sys/kernel/debug/alloclab/buddy/request
		wait
		cat frames
		alloclab shell --arena buddy <typed 2>&1
		echo "left $(grep -c . /sys/kernel/debug/alloclab/buddy/blocks)"
	END
	timeout 600 alloclab vm "${guest[@]}" --put views.sh -- sh views.sh >said
}

said() { grep -E -- "$1" "$BATS_FILE_TMPDIR/said" || { cat "$BATS_FILE_TMPDIR/said" && false; }; }

@test "the shell and the page are the same in both homes" {
	said '^same pictures$'
	said '^same page$'
}

@test "watch follows another program's requests" {
	said '^live 0 '
	said '^latest: alloc 100: 128 at 0$'
	said '^\^100/128 '
}

@test "a shell on a named arena explains, leaves its blocks, and refuses to undo" {
	said '^no free 32; split 128 at 128, then 64 at 128; took 128'
	said 'cannot be rewound'
	said '^left 2$'
}

@test "a script saved in a guest booted for the shell comes back, and replaces nothing" {
	echo precious >demo.al
	printf 'alloc a 20\nsave demo.al\nfree a\nsave\n' | timeout 600 alloclab shell --in kernel
	[ "$(cat demo.al)" = precious ]
	[ "$(tail -n +2 demo.al.1)" = $'alloc a 20\nfree a' ]
}
