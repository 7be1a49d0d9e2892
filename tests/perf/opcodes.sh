#!/bin/bash
# perf's table of vector opcodes agrees with objdump on every encoding.
# shellcheck source=tests/lib.sh disable=SC2317
. "$(dirname "$0")/../lib.sh"

compare_with_objdump() {
	local tools=$TREE/tools

	gawk -f "$tools/arch/x86/tools/gen-insn-attr-x86.awk" "$tools/arch/x86/lib/x86-opcode-map.txt" >inat-tables.c &&
		gcc -std=gnu23 -fsanitize=address,undefined -fno-sanitize-recover=all -I. -I"$tools/include" \
			-iquote "$tools/perf/util" -o decode_opcodes "$TOP/tests/perf/decode_opcodes.c" \
			"$tools/perf/util/x86-simd-insn.c" "$tools"/arch/x86/lib/{insn,inat}.c &&
		./decode_opcodes opcodes.bin >decoded &&
		objdump -D -b binary -m i386:x86-64 -M intel --no-show-raw-insn opcodes.bin | grep -v 'nop$' |
		gawk -f "$TOP/tests/perf/opcodes.awk" decoded -
}

cd "$WORK" || exit
check "lane counts, element types and registers" compare_with_objdump
finish
