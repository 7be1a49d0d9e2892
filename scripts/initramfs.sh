#!/bin/bash
# initramfs.sh DIR: add the guest's user space to DIR and print DIR as a cpio archive.
#
# The programs are busybox and the host's own: $PERF, $TOOLS, the selftests, and the
# libraries that they and the programs already in DIR need.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

root=$1
umask 022
mkdir -p "$root"/{bin,dev,etc,proc,root,run,share,sys,tmp,usr/bin,usr/local/bin}
chmod 755 "$root"
chmod 1777 "$root/tmp"
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
cp "$TOP/emulator/guest/init" "$root/"
cp "$BUILD"/{busybox,hostio,pmuctl} "$root/bin/"
"$BUILD/busybox" --list | grep -vx busybox | (cd "$root/bin" && xargs -I{} ln -s busybox {})
ln -s /bin/{env,pmuctl} "$root/usr/bin/"

[ "$PERF" = none ] || strip --strip-debug -o "$root/usr/local/bin/perf" "$PERF"
[ ! -d "$BUILD/selftests" ] || rsync -rp --exclude '*.[od]' "$BUILD/selftests" "$root/"
for tool in ${TOOLS:-}; do
	path=$(PATH=/usr/sbin:/usr/bin:/sbin:/bin type -P "$tool") ||
		die "TOOLS names $tool, which is not installed"
	cp "$path" "$root/usr/local/bin/"
	ln -sf "/usr/local/bin/${tool##*/}" "$root/bin/"
done

# ldd fails on scripts and static programs, which need nothing.
mapfile -t libraries < <({ find "$root" -type f -perm -u+x -exec ldd {} + 2>/dev/null || true; } |
	sed -n 's,^\t\(.* => \)\?\(/.*\) (0x[0-9a-f]*)$,\2,p' | sort -u)
for library in "${libraries[@]}"; do
	mkdir -p "$root${library%/*}"
	# The debug sections of a compiler's libraries would double the archive.
	strip --strip-debug -o "$root$library" "$library"
done
# The guest's loader finds each library in the directory where the host's found it.
printf '%s\n' "${libraries[@]%/*}" >"$root/etc/ld.so.conf"
/sbin/ldconfig -X -r "$root"

cd "$root"
find . -print0 | cpio --quiet -0 -o -H newc -R 0:0
