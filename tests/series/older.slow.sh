#!/bin/bash
# quilt, git am and make apply give the same tree, on the newest 6.12.y and on the oldest
# that has variants. On the oldest, the kernel and perf also build and pass the value tests.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/../guest/lib.sh"

OLDEST=6.12.107-1
old=$BUILD/check/older
export QUILT_PATCHES=debian/patches

# files_of TREE COMMIT DIR: only those that the series touches, since a kernel is slow to copy.
files_of() {
	local paths

	mapfile -t paths < <(git -C "$1" diff --name-only --diff-filter="$([ "$2" = base ] && echo a || echo d)" base HEAD)
	rm -rf "$3" && mkdir "$3" && git -C "$1" archive "$2" Makefile Kbuild "${paths[@]}" | tar -xC "$3"
}

# Without fuzz, as dpkg-source applies them.
with_quilt() {
	mkdir -p debian/patches && cp "$1"/build/series/*.patch debian/patches &&
		(cd debian/patches && rm 0000-* && printf '%s\n' *.patch >series) &&
		quilt --quiltrc - push -aq --fuzz=0
}

with_git_am() {
	git init -q && git add -f . && project_git commit -qm base &&
		project_git am -q --empty=drop "$1"/build/series/*.patch
}

with_make_apply() {
	make -C "$1" apply LINUX="$PWD"
}

# applies TOOL CHECKOUT
applies() {
	files_of "$2/build/linux" base "$WORK/tree" && files_of "$2/build/linux" HEAD "$WORK/wanted" &&
		(cd "$WORK/tree" && "with_$1" "$2") &&
		diff -rq -x .git -x .pc -x debian "$WORK"/{tree,wanted}
}

old_series() {
	mkdir -p "$old" &&
		rsync -a --delete --exclude /build --exclude /.git "$TOP/" "$old" &&
		make -C "$old" series BASE="$OLDEST"
}

old_kernel() {
	configure "$old/build/linux" "$old/build/obj/default" "$GUEST/default.config" &&
		kbuild "$old/build/linux" "$old/build/obj/default" bzImage
}

check "make series" "$TOP/scripts/series/format.sh" && check "make series BASE=$OLDEST" old_series || finish
for checkout in "$TOP" "$old"; do
	for tool in quilt git_am make_apply; do
		check "$(git -C "$checkout/build/linux" log -1 --format=%s base): ${tool/_/ }" \
			applies $tool "$checkout"
	done
done

check "the oldest kernel builds" old_kernel &&
	check "its perf builds" guest_perf "$old/build/linux" "$old/build/obj/perf" DEBUG=1 EXTRA_CFLAGS=-g0 || finish
export KERNEL=$old/build/obj/default/arch/x86/boot/bzImage
BRIEF=1 MHZ=$SLOW_MHZ suite "$OLDEST" "$(value_tests "$E_CORE")"
PERF=$old/build/obj/perf/perf SHARE='' check "they run the demo" bash "$TOP/tests/build/demo.sh"
finish
