#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build OUT/bochs from the Bochs 3.0 source in SRC and the PMU model.
set -euo pipefail

if [ $# -ne 2 ] || [ ! -f "$1/bochs.h" ]; then
	echo "usage: $0 SRC OUT, where SRC holds the source of Bochs 3.0" >&2
	exit 2
fi

here=$(dirname "$(realpath "$0")")
source=$(realpath "$1")
mkdir -p "$2"
cd "$2"
exec 9>lock
flock 9

# Bochs accesses integers through pointers of other types. With strict aliasing, GCC 16
# miscompiles its 128-bit division.
flags='-O2 -fno-strict-aliasing'
options=(CFLAGS="$flags" CXXFLAGS="$flags" --with-nogui --enable-x86-64
	--enable-smp --enable-avx --enable-evex --enable-cet --enable-vmx=2
	--enable-pci --enable-instrumentation=instrument/pmu
	--disable-docbook --disable-plugins --disable-readline)

# All of Bochs depends on these. The rest of the model is only linked in.
inputs=$(cat - "$source/configure" "$here"/{hooks.patch,instrument.h} "$here/../pmu/step.h" \
	<<<"${options[*]}" | sha256sum)

if [ ! -f configured ] || [ "$(<configured)" != "$inputs" ]; then
	rm -rf configured tree
	cp -R --preserve=timestamps "$source" tree
	chmod -R u+w tree
	patch -d tree -p1 <"$here/hooks.patch"
	mkdir tree/instrument/pmu
	cp "$here/Makefile.in" tree/instrument/pmu
	(cd tree && ./configure "${options[@]}")
	echo "$inputs" >configured
fi

# Copying only what differs keeps make's work small.
for file in "$here"/*.{cc,h,in} "$here"/../pmu/*.[ch]; do
	cmp -s "$file" "tree/instrument/pmu/${file##*/}" || cp "$file" tree/instrument/pmu
done
if [ tree/instrument/pmu/Makefile.in -nt tree/instrument/pmu/Makefile ]; then
	(cd tree && ./config.status --file=instrument/pmu/Makefile)
fi

make -C tree -j"${JOBS:-$(nproc)}" CC='ccache gcc' CXX='ccache g++' bochs

# A rename leaves running emulators undisturbed.
if ! cmp -s tree/bochs bochs; then
	cp tree/bochs bochs.new
	mv bochs.new bochs
fi
