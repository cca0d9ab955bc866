#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Course keys and archives of submissions that were damaged, or saved in another way.

load helpers

# refused MESSAGE ARCHIVE
refused() { prints 2 "*cannot be read as an archive of submissions: $1*" alloclab grade buddy "$2"; }

# The sizes of the first four blocks in the quiz that ./key gives.
sizes() { alloclab quiz buddy --seed s1 --key key | awk '$1 == "alloc" && n++ < 4 { print $3 }' | xargs; }

@test "a key gives the quiz that it always gave, as text or as bytes, but is refused as UTF-16" {
	local encoding
	for encoding in UTF-16 UTF-16LE UTF-16BE; do
		echo 'open sesame' | iconv -t $encoding >key
		prints 2 '*key: this is UTF-16 text; save it as UTF-8' alloclab quiz buddy --seed s1 --key key
	done
	echo 'open sesame' >key
	[ "$(sizes)" = '60 22 68 85' ]
	printf '\xef\xbb\xbfopen sesame\r\n' >key
	[ "$(sizes)" = '60 22 68 85' ]
	printf '\x00\xff\x01\x00\x00\x9c\xfe\x41' >key
	[ "$(sizes)" = '18 45 49 45' ]
}

# A class of two, in which each member of a tar file takes 1,024 bytes.
two_students() {
	mkdir a b
	echo '#error unfinished' | tee a/buddy.c >b/buddy.c
	tar -c --format=ustar a/buddy.c b/buddy.c
}

# corrupt FILE OFFSET
corrupt() { printf '\x55\xaa' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

@test "a submission that fails its checksum is flagged, and none of it is graded" {
	mkdir class
	two_students | gzip -n >class/s1.tar.gz
	corrupt class/s1.tar.gz $(($(wc -c <class/s1.tar.gz) - 8))
	run -0 alloclab grade buddy class
	grep -r 's1.tar.gz was not read: its gzip data is damaged.*there is no buddy.c' grades --include='*.csv'
}

@test "a class's archive that is damaged or cut short is refused" {
	two_students >class.tar
	gzip -nk class.tar
	corrupt class.tar.gz $(($(wc -c <class.tar.gz) - 8))
	refused 'its gzip data is damaged' class.tar.gz
	refused 'its gzip data is damaged' <(cat class.tar.gz)
	head -c 1024 class.tar >cut.tar
	refused 'the archive is cut short' cut.tar
	corrupt class.tar 1024
	refused 'Damaged tar archive' class.tar
}
