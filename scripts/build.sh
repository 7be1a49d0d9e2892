#!/bin/bash
# build.sh PART...: bring parts of build/ up to date. build/linux must exist.
# shellcheck source=scripts/kbuild.sh
. "$(dirname "$0")/kbuild.sh"

# A guest that is starting sees the old file or the new one, never half of it.
publish() {
	cmp -s "$1" "$BUILD/$2" || { cp "$1" "$BUILD/$2.new" && mv "$BUILD/$2.new" "$BUILD/$2"; }
}

emulator() {
	"$TOP/emulator/bochs/build.sh" "$1" "$BUILD/bochs"
	for program in guest/hostio control/pmuctl; do
		gcc -std=gnu23 -O2 -Wall -Wextra -static -s -o "$BUILD/obj/${program#*/}" "$TOP/emulator/$program.c"
		publish "$BUILD/obj/${program#*/}" "${program#*/}"
	done
}

# kernel SOURCE OUTPUT IMAGE FRAGMENT...
kernel() {
	configure "$1" "$2" "${@:4}"
	kbuild "$1" "$2" bzImage
	publish "$2/arch/x86/boot/bzImage" "$3"
}

# perf SOURCE OUTPUT PROGRAM ARGUMENT...
perf() {
	guest_perf "$1" "$2" "${@:4}"
	publish "$2/perf" "$3"
}

with_stock_tree() {
	second_tree "$STOCK" base
	"$@"
}

need_plain_paths
mkdir -p "$BUILD/obj"
for part; do
	lock "$BUILD/obj/$part.lock"
	case $part in
	emulator)
		source=$("$TOP/scripts/fetch.sh" bochs)
		stage emulator "$(cat "$source/../version") with the PMU model" emulator "$source"
		source=$("$TOP/scripts/fetch.sh" busybox)
		publish "$(find "$source" -path '*/bin/busybox' -type f)" busybox ;;
	ours)
		stage kernel "Linux with the series" \
			kernel "$TREE" "$BUILD/obj/default" bzImage "$GUEST/default.config" ;;
	full)
		stage kernel-full "with KVM, BPF and tracing" \
			kernel "$TREE" "$BUILD/obj/full" bzImage-full "$GUEST"/{default,full}.config ;;
	debug)
		stage kernel-debug "with the sanitizers" \
			kernel "$TREE" "$BUILD/obj/debug" bzImage-debug "$GUEST"/{default,full,debug}.config ;;
	stock)
		stage kernel-stock "Linux without the series" with_stock_tree \
			kernel "$STOCK/linux" "$STOCK/obj/default" bzImage-stock "$GUEST/default.config" ;;
	peer)
		source=$("$TOP/scripts/fetch.sh" peer)
		# It shares no object with another build, so ccache would only add a preprocessor pass.
		CCACHE_DISABLE=1 stage kernel-peer "$(cat "$source/../version")" \
			kernel "$source" "$BUILD/obj/peer" bzImage-peer "$GUEST/default.config" ;;
	perf)
		stage perf "perf with the series" perf "$TREE" "$BUILD/obj/perf" perf ;;
	perf-stock)
		# The source stays unchanged. Its jitdump.c lacks a declaration of strlcpy() before
		# glibc 2.38, and GCC 16 warns in two files. Flags per file keep ccache's hits for the rest.
		stage perf-stock "perf without the series" with_stock_tree \
			perf "$STOCK/linux" "$STOCK/obj/perf" perf-stock \
			CFLAGS_jitdump.o='-include linux/string.h' \
			CFLAGS_sw-clock.o=-Wno-error=unused-but-set-variable \
			CFLAGS_hist.o=-Wno-error=aggressive-loop-optimizations ;;
	perf-asan)
		# It only reads recordings. Without optimization, event lists and the features that
		# the tests do not use, it compiles in a third of the time.
		CCACHE_DISABLE=1 stage perf-asan "perf with AddressSanitizer" \
			perf "$TREE" "$BUILD/obj/perf-asan" perf-asan DEBUG=1 \
			EXTRA_CFLAGS='-g0 -fsanitize=address' NO_{LIBPYTHON,JEVENTS,AUXTRACE,LIBTRACEEVENT}=1 ;;
	selftests)
		stage selftests "the kernel's selftests" \
			guest_selftests "$TREE" "$BUILD/obj/default" "$BUILD/selftests" ;;
	*)
		die "build.sh knows no part '$part'" ;;
	esac
	unlock
done
