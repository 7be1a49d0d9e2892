#!/bin/bash
# A 32-bit kernel has no registers beyond the first sixteen. It boots in QEMU, without a PMU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

objects=$BUILD/obj/i386

build_kernel() {
	printf 'CONFIG_%s\n' 64BIT=n {BLK_DEV_INITRD,BINFMT_ELF,TTY,SERIAL_8250,SERIAL_8250_CONSOLE}=y \
		{VT,RD_GZIP,RD_BZIP2,RD_LZMA,RD_XZ,RD_LZO,RD_LZ4,RD_ZSTD}=n {PRINTK,COMPAT_32BIT_TIME}=y >"$WORK/config"
	configure "$TREE" "$objects" "$TOP/tests/series/small.config" "$WORK/config" &&
		kbuild "$TREE" "$objects" bzImage
}

build_init() {
	gcc -std=gnu23 -m32 -Os -Wall -Werror -static -nostdlib -nostdinc -fno-stack-protector \
		-ffunction-sections -Wl,--gc-sections -o "$WORK/init" \
		-isystem "$BUILD/obj/default/usr/include" -isystem "$TREE/tools/include/nolibc" \
		-include nolibc.h "$TOP/tests/cpus/i386.c" &&
		echo init | cpio --quiet -D "$WORK" -o -H newc >"$WORK/initrd"
}

# errors LAYOUT FIRST LAST: how often each errno came, for both sides.
errors() {
	tr -d '\r' <"$WORK/console" | awk -v layout="$1" -v first="$2" -v last="$3" '
		$1 == "layout" && $2 == layout && $4 >= first && $4 <= last { n[$6]++ }
		END { for (errno in n) print n[errno], "times", errno }'
}

check "the kernel builds" build_kernel && check "the test builds" build_init || finish
check "the guest runs" timeout 300 qemu-system-i386 -nodefaults -display none -no-reboot \
	-serial "file:$WORK/console" -kernel "$objects/arch/x86/boot/bzImage" -initrd "$WORK/initrd" \
	-append 'console=ttyS0 quiet panic=-1'
check_eq "the first sixteen registers can be sampled" "32 times 0" "$(errors 0 0 15)"
check_eq "bits 16 to 31 give EINVAL" "32 times 22" "$(errors 0 16 31)"
check_eq "in the new layout, bits 16 to 63 do" "96 times 22" "$(errors 1 16 63)"
finish
