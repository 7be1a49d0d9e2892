#!/bin/bash
# Extended registers in perf: the options, each reader of the file, and damaged files.
# shellcheck source=tests/perf/lib.sh disable=SC2016,SC2317
. "$(dirname "$0")/lib.sh"

CPU=dmr session dmr <<'EOF'
base=ax,bx,cx,dx,ip
regs() { name=$1; shift; record $name -e branches:upp -c 10000 "$@" ./workload regs 200000; }

run list-intr perf record -I?
run list-user perf record --user-regs=?
regs ssp -I$base,ssp
regs user-ssp --user-regs=$base,ssp
regs seed -Iax,bx,ip,ssp,xmm0,xmm1
regs xmm0 -Ixmm0
regs xmm -Ixmm
regs ymm "-IYmM, $base"
regs order1 -I$base -Ixmm -Izmm,opmask,ssp
regs order2 -ISSP,OPMASK0-7,ZMM,XMM,$base
regs widest -I$base,xmm --user-regs=$base,zmm,opmask --phys-data
regs bare -I
regs dwarf --user-regs=ssp --call-graph dwarf
record software -e cpu-clock -I ./workload regs 2000000
record software-ax -e cpu-clock -Iax ./workload regs 2000000
record no-stack -e branches:upp -c 10000 -Issp ./workload memory 200000
perf record -o - -e branches:upp -c 10000 -I$base,ssp,ymm ./workload regs 200000 >pipe.data 2>pipe.out
echo $? >pipe.status
run mem perf mem record -o mem.data ./workload memory 500000
EOF

names='AX BX CX DX SI DI BP SP IP FLAGS CS SS R8 R9 R10 R11 R12 R13 R14 R15 SSP XMM0-15 YMM0-15 ZMM0-31 OPMASK0-7'
check_eq "-I? lists the registers" "available registers: $names " "$(head -n 1 list-intr.out)"
check_eq "--user-regs=? lists them too" "available registers: $names " "$(head -n 1 list-user.out)"

check "-Issp" registers_right ssp iregs -v period=10000 -v ssp=1
check "--user-regs=ssp" registers_right user-ssp uregs -v period=10000 -v ssp=1
check_eq "a task without a shadow stack reads 0" "ABI:6 SSP:0x0" "$(view script no-stack -F iregs | sort -u | xargs)"
check "a class in mixed case, with a space" registers_right ymm iregs -v period=10000 -v qwords=64
check "several options add up" registers_right order1 iregs -v period=10000 -v ssp=1 -v qwords=264
check_eq "their order does not matter" "$(attribute order1)" "$(attribute order2)"
check "the widest class holds for -I" registers_right widest iregs -v period=10000 -v qwords=256
check "and for --user-regs" registers_right widest uregs -v period=10000 -v qwords=264
check "a pipe" registers_right pipe iregs -v period=10000 -v ssp=1 -v qwords=64
check "xmm0 beside ssp takes the class" has_attribute seed 'size: 176' 'sample_regs_intr: 0x10000000103' \
	'sample_simd_regs_enabled: 1' 'sample_simd_vec_reg_qwords: 2' 'sample_simd_vec_reg_intr: 0xffff'
check_eq "which is said once" 1 "$(grep -c 'sampled by class' seed.out)"
check "xmm0 alone keeps its own bits" has_attribute xmm0 'size: 136' 'sample_regs_intr: 0x300000000'
check_eq "and its value" 20 "$(view script xmm0 -F iregs | grep -c 'ABI:2 .* XMM0:0xa50001 $')"
check_eq "-Ixmm alone" 20 "$(view script xmm -F iregs | grep -c 'ABI:6   XMM.0..0.:.*[0-9a-f]   XMM.15..1.:0xa50f01 $')"
check "-I without a list takes SSP and no vectors" registers_right bare iregs -v period=10000 -v ssp=1
check "but not on a software event" has_attribute software 'size: 136' 'sample_regs_intr: 0xff0fff'
check "which still takes a list" has_attribute software-ax 'size: 136' 'sample_regs_intr: 0x1'
check_eq "DWARF unwinds beside SSP" 20 "$(view script dwarf -F ip,sym | grep -c ' __libc_start_call_main$')"
check_eq "the field behind the block is intact" 0 "$(view script widest -F phys_addr | sort -u | xargs)"
check "a memory region is decoded" grep -qE 'LVL RAM hit.*\|REGION Memory [0-7]' <(view script mem -F data_src)

view report order1 -D >dump
for line in '... intr regs: mask 0x1000000010f ABI 64-bit SIMD' \
	'... SIMD ABI nr_vectors 32 vector_qwords 8 nr_pred 8  pred_qwords 1' \
	'.... ZMM[31][7] 0x0000000000a51f07' '.... OPMASK[7] 0x000000000000b007'; do
	check_eq "report -D shows '$line'" 20 "$(grep -cFx -- "$line" dump)"
done
check_eq "report -D shows SSP" 20 "$(grep -cEx '\.\.\.\. SSP   0x00007[0-9a-f]{11}' dump)"
check_eq "report -D has no counts without vectors" 0 "$(view report ssp -D | grep -c 'SIMD ABI')"

cat >print.py <<'EOF'
def process_event(event):
    print(" ABI:6 " + event.get("iregs", "") + event.get("uregs", ""))
EOF
check "a Python script gets iregs" cmp <(view script order1 -F iregs) <(view script order1 -s print.py)
check "and uregs" cmp <(view script user-ssp -F uregs) <(view script user-ssp -s print.py)

# injected CASE OUTPUT
injected() {
	if [ "$2" = pipe ]; then
		"$BUILD/perf" inject -b -i "$1.data" -o - | cat >injected.data
	else
		"$BUILD/perf" inject -b -i "$1.data" -o injected.data
	fi
	view script injected -F iregs | tee injected.regs | cmp - <(view script "$1" -F iregs) &&
		grep -q 'SSP:0x7' injected.regs
}
for output in file pipe; do
	check "inject keeps the block, from a file to a $output" injected order1 $output
	check "inject keeps the block, from a pipe to a $output" injected pipe $output
done

# damaged PERL-EXPRESSION MESSAGE: edit the pipe's file; $n is where its first counts are.
# perf report says the same, but has always exited with 0.
damaged() {
	local command status

	perl -0777 -pe '$n = index $_, pack "Q<4", 16, 4, 0, 0; '"$1" pipe.data >damaged.data
	for command in 'script -F iregs' 'report -D' 'inject -b -o injected.data'; do
		# shellcheck disable=SC2086
		"$BUILD/perf" $command -i damaged.data >/dev/null 2>damaged.out
		status=$?
		echo "$command: $status"
		says damaged "$2" || return
		[ "$command $status" = 'report -D 0' ] || ((status > 192)) || return
	done
}
mismatch='the interrupt register block does not match its event'
check "too many vectors are an error" damaged 'substr($_, $n, 8) = pack "Q<", 17' "$mismatch"
check "so is a width that overflows" damaged 'substr($_, $n + 8, 8) = pack "Q<", 1 << 61' "$mismatch"
check "so is a block without its flag" damaged 'substr($_, $n - 56, 1) = "\2"' "$mismatch"
check "so is a block that is cut short" damaged \
	'substr($_, $n + 32, 256) = ""; $size = rindex($_, pack("L<S<", 9, 0x4002), $n) + 6;
	substr($_, $size, 2) = pack "S<", unpack("S<", substr $_, $size, 2) - 256' \
	'the interrupt register block is cut short'
finish
