# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running Kbuild, for the scripts that build kernels and modules.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
# shellcheck source=userspace/setup/cache.sh
. "$here/cache.sh"
# shellcheck disable=SC2034 # for the scripts that read this one
root=${here%/userspace/setup}

# build_tree KERNEL: KERNEL is a build tree, or a guest kernel's NAME or NAME:ARCH.
build_tree() {
	if [[ $1 == */* || $1 == . ]]; then
		[[ -f $1/Makefile ]] || die "$1 is not a kernel build tree: it has no Makefile"
		realpath "$1"
	else
		local name arch folder
		IFS=: read -r name arch <<<"$1"
		folder=$("$here/kernel" "$name" "$arch")
		echo "$folder/build"
	fi
}

tree_arch() {
	if grep -qs '^CONFIG_ARM64=y' "$1/include/config/auto.conf"; then echo arm64; else echo amd64; fi
}

tree_release() { cut -sd '"' -f 2 "$1/include/generated/utsrelease.h" 2>/dev/null || true; }

triplet() {
	if [[ $1 == arm64 ]]; then echo aarch64-linux-gnu; else echo x86_64-linux-gnu; fi
}

# choose_compiler ARCH: sets the caller's `cross` to make's arguments, and `prefix` to its tools'.
choose_compiler() {
	cross=() prefix=
	[[ $1 != "$(native_arch)" ]] || return 0
	"$here/packages" --check cross
	prefix=$(triplet "$1")-
	cross=("ARCH=${1/amd64/x86}" "CROSS_COMPILE=$prefix")
}

# kbuild TREE FOLDER ARGUMENTS...: messages name files as the user knows them, without FOLDER.
# Modules get no BTF, which would need the kernel's vmlinux and is no use to raw tracepoints.
kbuild() {
	local line cross prefix
	choose_compiler "$(tree_arch "$1")"
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		make -s -C "$1" "-j$(nproc)" "M=$2" CONFIG_DEBUG_INFO_BTF_MODULES= "${cross[@]}" \
		"${@:3}" modules 2>&1 |
		while IFS= read -r line; do
			[[ $line == make*'***'* ]] || echo "${line//"$2/"/}" >&2
		done
}
