#!/bin/bash
# bpf_get_branch_snapshot() on QEMU's POWER10, with a kernel built for it here.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

here=$TOP/tests/cpus/powerpc
out=$BUILD/obj/powerpc
cross=powerpc64le-linux-gnu-

build_init() {
	"${cross}gcc" -std=gnu2x -O2 -Wall -Werror -static -D__SANE_USERSPACE_TYPES__ -o "$WORK/init" "$here/snapshot.c" \
		-iquote "$TREE/tools/include/linux" -iquote "$TREE/tools/testing/selftests" &&
		echo init | cpio --quiet -D "$WORK" -o -H newc >"$WORK/initrd"
}

boot() {
	local lib=$qemu/usr/lib/x86_64-linux-gnu

	timeout 600 "$lib/ld-linux-x86-64.so.2" --library-path "$lib" "$qemu/usr/bin/qemu-system-ppc64" \
		-L "$qemu/usr/share/qemu" -M pseries,x-vof=on -cpu power10 -m 1G -nodefaults \
		-display none -serial "file:$WORK/console" -no-reboot \
		-kernel "$out/vmlinux" -initrd "$WORK/initrd" -append 'loglevel=5 panic=-1'
}

qemu=$("$TOP/scripts/fetch.sh" qemu) || exit
check "the kernel builds for PowerPC" kbuild_powerpc "$TREE" "$out" vmlinux || finish
check "the test builds" build_init || finish
check "the guest runs" boot
tr -d '\r' <"$WORK/console" | relay POWER10
check_eq "the kernel does not warn" "" "$(grep -aE "WARNING: CPU|BUG:|Oops|panic - |Can't find PMC" "$WORK/console")"
finish
