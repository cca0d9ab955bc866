# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The user's cache, shared by the set-up scripts: making an entry safely, and unpacking Debian
# packages without root.

say() { echo "alloclab: $*" >&2; }

die() {
	say "$@"
	exit 2
}

cache=$(realpath -m "${ALLOCLAB_CACHE:-${XDG_CACHE_HOME:-${HOME:-~}/.cache}/alloclab}")
# Kbuild cannot work under a path with a space or a colon in it.
if [[ $cache == *[[:space:]:]* ]]; then
	cache=/var/tmp/alloclab-$UID
	mkdir -m 700 "$cache" 2>/dev/null || [[ -O $cache && ! -L $cache ]] ||
		die "$cache is not yours; set ALLOCLAB_CACHE to a folder with no space in its path"
fi

digest() { sha256sum | cut -c 1-12; }

native_arch() {
	case $(uname -m) in
	aarch64 | arm64) echo arm64 ;;
	*) echo amd64 ;;
	esac
}

# cached NAME COMMAND...: prints the path of the entry NAME, which COMMAND fills on first use.
# COMMAND works in a scratch folder that gets its name only when complete, so an entry that exists
# is whole. The lock makes a second caller wait for the first, and dies with its holder.
cached() {
	local entry=$cache/$1
	shift
	if [[ ! -d $entry ]]; then
		mkdir -p "$cache"
		(
			flock -n 9 || { say "waiting for another command to make ${entry##*/}" && flock 9; }
			[[ ! -d $entry ]] || exit 0
			rm -rf "$entry.part"
			mkdir "$entry.part"
			cd "$entry.part" || exit
			"$@" >&2
			mv "$entry.part" "$entry"
		) 9>"$entry.lock"
	fi
	echo "$entry"
}

# private_apt ARCH TOOL ARGUMENTS...: apt with its state in ./apt, which needs no root and leaves
# the system's alone.
private_apt() {
	"$2" -o "Dir::State::Lists=$PWD/apt/$1" -o "Dir::Cache=$PWD/apt/$1" \
		-o Dir::State::status=/dev/null -o "APT::Architecture=$1" \
		-o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)" \
		-o Acquire::Languages=none -o Acquire::Retries=3 -qq "${@:3}"
}

# read_sources ARCH: fetches the package lists. One dead source need not stop us: a package that
# is really missing is reported when it is asked for.
read_sources() {
	command -v apt-get >/dev/null || die "there is no apt here; use a bundle (see docs/install.md)"
	mkdir -p "apt/$1/partial"
	private_apt "$1" apt-get update 2>apt/log || cat apt/log >&2
}

# dependency ARCH PACKAGE PATTERN: the first dependency of PACKAGE whose name matches.
dependency() {
	private_apt "$1" apt-cache depends --important "$2" 2>/dev/null |
		grep -Eo "Depends: <?$3[^ >]*" | head -n 1 | sed -E 's/Depends: <?//' | grep . ||
		die "apt's sources do not offer $2; use a bundle (see docs/install.md)"
}

# unpack ARCH FOLDER PACKAGE...
unpack() {
	private_apt "$1" apt-get download "${@:3}" ||
		die "cannot download ${*:3}; check the network, or use a bundle (see docs/install.md)"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" "$2"
		rm "$deb"
	done
}

# collect_drivers TO FROM...: the modules that a guest needs to reach the host, if its kernel has
# them as modules, numbered in the likeliest order of loading.
collect_drivers() {
	local driver file order=0
	for driver in virtio_ring virtio virtio_pci{_legacy_dev,_modern_dev,} virtio_console; do
		file=$(find "${@:2}" -regex ".*/$driver\.ko\(\.[a-z]*\)?" -print -quit 2>/dev/null || true)
		order=$((order + 1))
		[[ -z $file ]] || zstd -dcfq "$file" >"$1/$order-$driver.ko"
	done
}
