#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail

cd "${AUTOGRADER:-/autograder}/source"
# A student's code runs as nobody, who must not see the key, the solutions or the hidden tests.
chmod 700 .

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends gcc libc6-dev binutils make libjansson-dev \
	libarchive-dev libedit-dev libelf-dev libsmartcols-dev libseccomp-dev libzstd-dev zlib1g-dev
make -C alloclab -j 2 host
