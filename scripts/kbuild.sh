# shellcheck shell=bash disable=SC2034
# Calling the kernel's and perf's own build systems.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

GUEST=$TOP/emulator/guest
STOCK=$BUILD/stock
# Depend mode overlooks .incbin: it would put an older kernel of the same size in the image.
export CCACHE_BASEDIR=$BUILD CCACHE_NOHASHDIR=1 CCACHE_NODEPEND=1

need_plain_paths() {
	local path

	for path in "$TOP" "$CACHE"; do
		[[ $path =~ ^[[:alnum:]/._+@~-]+$ ]] ||
			die "the kernel's build system cannot work under '$path'" \
				"Move the checkout (or XDG_CACHE_HOME) to a path without spaces or punctuation."
	done
}

# kbuild SOURCE OUTPUT ARGUMENT...
kbuild() {
	KBUILD_BUILD_USER=build KBUILD_BUILD_HOST=guest \
		make -C "$1" O="$2" -j"$JOBS" CC="ccache gcc" HOSTCC="ccache gcc" "${@:3}"
}

# configure SOURCE OUTPUT FRAGMENT...: tinyconfig and the fragments, if they changed.
configure() {
	local wanted

	wanted=$(cat "${@:3}")
	mkdir -p "$2"
	# A changed Kconfig may bring an option that a fragment asks for.
	wanted+=$'\n'"# $(cat "$1"/arch/x86/{,events/}Kconfig "$1/lib/Kconfig.debug" | cksum)"
	[ "$wanted" != "$(cat "$2/wanted.config" 2>/dev/null)" ] || return 0
	kbuild "$1" "$2" tinyconfig
	(cd "$2" && "$1/scripts/kconfig/merge_config.sh" -m .config "${@:3}")
	kbuild "$1" "$2" olddefconfig
	echo "$wanted" >"$2/wanted.config"
}

# perf_make SOURCE OUTPUT ARGUMENT...
perf_make() {
	mkdir -p "$2"
	env -u PERF make -C "$1/tools/perf" -f Makefile.perf O="$2" -j"$JOBS" \
		CC="ccache gcc" HOSTCC="ccache gcc" PYTHON=/usr/bin/python3 JEVENTS_ARCH=x86 \
		NO_{LIBLLVM,LIBCRYPTO,JVMTI,SHELLCHECK,PERF_READ_VDSO32,PERF_READ_VDSOX32}=1 "${@:3}"
}

# guest_perf SOURCE OUTPUT ARGUMENT...
# Only the libraries that the Makefile installs, so that every machine builds the same.
guest_perf() {
	perf_make "$@" BUILD_BPF_SKEL=0 NO_{LIBPERL,SLANG,LIBUNWIND,LIBBPF,LIBNUMA,LIBCAP,LIBPFM4}=1 \
		NO_{LIBBABELTRACE,LIBDEBUGINFOD,SDT}=1 "$2/perf"
}

# guest_selftests SOURCE KERNEL-OUTPUT OUTPUT
guest_selftests() {
	kbuild "$1" "$2" headers && mkdir -p "$3" &&
		make -C "$1/tools/testing/selftests/perf_events/arch_pebs" -j"$JOBS" CC="ccache gcc" \
			OUTPUT="$3" KHDR_INCLUDES="-isystem $2/usr/include"
}

# second_tree DIR COMMIT: check a commit of build/linux out in DIR/linux. With its
# objects in DIR/obj/NAME it is laid out like build/, so ccache serves both.
second_tree() {
	project_git init -q "$1/linux"
	echo "$TREE/.git/objects" >"$1/linux/.git/objects/info/alternates"
	rm -f "$1/linux/.git/index.lock"
	project_git -C "$1/linux" -c checkout.workers=0 checkout -q -f --detach \
		"$(project_git -C "$TREE" rev-parse "$2")"
}

# kbuild_powerpc SOURCE OUTPUT ARGUMENT...: configure a small POWER10 kernel, and make that.
kbuild_powerpc() {
	local target=(ARCH=powerpc CROSS_COMPILE=powerpc64le-linux-gnu- CC='ccache powerpc64le-linux-gnu-gcc')

	kbuild "$1" "$2" "${target[@]}" KCONFIG_ALLCONFIG="$TOP/tests/cpus/powerpc/kernel.config" allnoconfig &&
		kbuild "$1" "$2" "${target[@]}" "${@:3}"
}
