// SPDX-License-Identifier: GPL-2.0
/*
 * decode_opcodes FILE: write every vector opcode to FILE, one in each 32 bytes, in the legacy,
 * VEX and EVEX encodings. Print "OFFSET LANE_COUNT REGISTER:LANE_SIZE..." as perf decodes each.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "x86-simd-insn.h"

enum encoding { LEGACY, VEX, EVEX };

/* ModRM names registers 9 and 10 in the VEX and legacy encodings, and 25 and 26 with EVEX. */
static void encode(u8 *code, enum encoding encoding, int map, int prefix, int wide, int opcode)
{
	if (encoding == EVEX) {
		*code++ = 0x62;
		*code++ = map;
		*code++ = wide << 7 | 0x7c | prefix;
		*code++ = 0x49;		/* 512 bits, K1 */
	} else if (encoding == VEX) {
		*code++ = 0xc4;
		*code++ = 0x40 | map;
		*code++ = wide << 7 | 0x7c | prefix;	/* 256 bits */
	} else {
		if (prefix)
			*code++ = (u8[]){ 0x66, 0xf3, 0xf2 }[prefix - 1];
		*code++ = 0x45 | wide << 3;
		*code++ = 0x0f;
		if (map > 1)
			*code++ = map == 2 ? 0x38 : 0x3a;
	}
	*code++ = opcode;
	*code = 0xca;
}

static void decode_opcode(FILE *file, enum encoding encoding, int map, int variant)
{
	struct x86_simd_insn insn;
	u8 code[32];

	memset(code, 0x90, sizeof(code));
	encode(code, encoding, map, variant & 3, variant >> 2 & 1, variant >> 3);
	x86_simd_insn__decode(&insn, code, sizeof(code), true, true);

	printf("%lx %d", ftell(file), insn.lane_count);
	for (int i = 0; i < insn.fp_operand_count; i++)
		printf(" %d:%d", insn.fp_operands[i].reg, insn.fp_operands[i].lane_size);
	putchar('\n');
	fwrite(code, sizeof(code), 1, file);
}

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "w") : nullptr;

	if (!file)
		errx(2, "usage: decode_opcodes FILE");

	for (enum encoding encoding = LEGACY; encoding <= EVEX; encoding++)
		for (int map = 1; map <= (encoding == EVEX ? 6 : 3); map++)
			for (int variant = 0; map != 4 && variant < 256 * 8; variant++)
				decode_opcode(file, encoding, map, variant);
	return fclose(file);
}
