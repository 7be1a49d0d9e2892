#!/bin/bash
# The kernel's own get_branch_snapshot selftest, unmodified, while perf samples precisely.
# It needs a kernel with BTF. The rest of test_progs needs far more, and is left out.
# shellcheck source=tests/cpus/lib.sh
. "$(dirname "$0")/lib.sh"

TEST=get_branch_snapshot
BPFTOOL=/usr/sbin/bpftool
source=$TREE/tools/testing/selftests/bpf
out=$BUILD/obj/btf

# Without CONFIG_INET, 6.12.124 does not link: TCP Fast Open, which cannot run then,
# still calls a function that is left out.
build_kernel() {
	configure "$TREE" "$out" "$GUEST/default.config" "$HERE/bpf_selftest.config" &&
		kbuild "$TREE" "$out" bzImage modules CFLAGS_request_sock.o=-D__reqsk_free=sys_ni_syscall
}

build_module() {
	cp -r "$source/bpf_testmod" "$WORK" &&
		kbuild "$TREE" "$out" M="$WORK/bpf_testmod" modules &&
		strip --strip-debug -o "$SHARE/bpf_testmod.ko" "$WORK/bpf_testmod/bpf_testmod.ko"
}

# The kernel has no network namespaces for the runner to save and restore.
build_runner() {
	mkdir "$WORK/prog_tests" &&
		sed -E '/^\s+(save|restore)_netns\(\);/d' "$source/test_progs.c" >"$WORK/test_progs.c" &&
		echo "DEFINE_TEST($TEST)" >"$WORK/prog_tests/tests.h" &&
		$BPFTOOL btf dump file "$out/vmlinux" format c >"$WORK/vmlinux.h" &&
		clang-22 -O2 -g -target bpf -D__TARGET_ARCH_x86 -I "$WORK" \
			-c "$source/progs/$TEST.c" -o "$WORK/$TEST.o" &&
		$BPFTOOL gen skeleton "$WORK/$TEST.o" >"$WORK/$TEST.skel.h" &&
		gcc -D_GNU_SOURCE= -o "$SHARE/test_progs" -I "$WORK" -I "$source" \
			-I"$TREE"/tools/{lib,include,include/uapi} \
			"$WORK/test_progs.c" "$source"/{"prog_tests/$TEST",json_writer,disasm}.c \
			"$source"/{cgroup,network,testing,trace}_helpers.c "$TREE"/tools/lib/bpf/*.c -lelf -lz
}

check "a kernel with BTF builds" build_kernel || finish
check "bpf_testmod builds" build_module || finish
check "test_progs builds" build_runner || finish

export KERNEL=$out/arch/x86/boot/bzImage PERF=$BUILD/perf
run="perf record -q -a -e branches:p -c 100003 -o /tmp/perf.data ./test_progs -t $TEST"
passed="Summary: 1/0 PASSED, 0 SKIPPED, 0 FAILED"
check_eq "cwf" "$passed" "$(CPU=cwf guest "$run" | tail -n 5 | grep -v '^#1 ')"
for core in 0 1; do
	check_eq "ptl, core type $core" "$passed" \
		"$(CPU=ptl MODEL=boot_core=$core guest "$run" | tail -n 5 | grep -v '^#1 ')"
done
finish
