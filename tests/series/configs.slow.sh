#!/bin/bash
# The whole series links, with no warning in its files, where the guest's config does not reach.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

git -C "$TREE" diff --name-only base HEAD -- '*.[ch]' >"$WORK/files"

# quiet OUTPUT COMMAND...: an old object would hide its warnings, so ours are made anew.
quiet() {
	sed -n "s,^\(.*\)\.c$,$1/\1.o,p" "$WORK/files" | xargs rm -f
	"${@:2}" >"$WORK/log" 2>&1 || { tail -n 40 "$WORK/log"; return 1; }
	! grep -i 'warning:' "$WORK/log" | grep -F -e modpost -f <(sed 's/[ch]$//' "$WORK/files")
}

# x86 NAME "OPTION=y|n..." KBUILD-ARGUMENT...
x86() {
	local objects=$BUILD/obj/check-$1 option

	for option in $2; do
		echo "CONFIG_$option"
	done >"$WORK/config"
	configure "$TREE" "$objects" "$TOP/tests/series/small.config" "$WORK/config" >/dev/null &&
		quiet "$objects" kbuild "$TREE" "$objects" olddefconfig "${@:3}" || return
	for option in $2; do
		[ "$(grep -cx "CONFIG_${option%=*}=y" "$objects/.config")" = "$(grep -c =y <<<"$option")" ] ||
			{ echo "the config does not have $option"; return 1; }
	done
}

driver=PERF_EVENTS_INTEL_ARCH_PEBS
clang=(LLVM=-22 CC='ccache clang-22')
check "i386" x86 i386 "64BIT=n $driver=y" vmlinux
check "without Intel support" x86 amd "CPU_SUP_INTEL=n CPU_SUP_AMD=y X86_USER_SHADOW_STACK=y" vmlinux
# Few files depend on the driver's option, so one kernel serves twice.
check "with clang, without shadow stacks or KVM" \
	x86 clang "CC_IS_CLANG=y X86_USER_SHADOW_STACK=n KVM=n $driver=y" "${clang[@]}" vmlinux
check "and without the driver" x86 clang "X86_USER_SHADOW_STACK=n $driver=n" "${clang[@]}" vmlinux
check "clang compiles the shadow stack's code too" \
	x86 clang-shstk "X86_USER_SHADOW_STACK=y" "${clang[@]}" arch/x86/events/{core,regs,shstk}.o
check "PowerPC" quiet "$BUILD/obj/check-powerpc" kbuild_powerpc "$TREE" "$BUILD/obj/check-powerpc" vmlinux
finish
