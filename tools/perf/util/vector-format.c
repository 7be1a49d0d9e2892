// SPDX-License-Identifier: GPL-2.0
/* perf script --vector-format: sampled vector registers as lists of lanes. */
#include <inttypes.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "debug.h"
#include "perf_regs.h"
#include "sample.h"
#include "vector-format.h"

struct vector_format {
	const char *name;
	unsigned int lane_size;
	int (*fprintf_lane)(u64 lane, unsigned int lane_size, FILE *fp);
};

static int fprintf_hex(u64 lane, unsigned int lane_size __maybe_unused, FILE *fp)
{
	return fprintf(fp, "0x%" PRIx64, lane);
}

static int fprintf_signed(u64 lane, unsigned int lane_size, FILE *fp)
{
	return fprintf(fp, "%" PRId64, (int64_t)sign_extend64(lane, lane_size * 8 - 1));
}

/* The precisions are the lowest that tell any two values apart. */
static int fprintf_float(u64 lane, unsigned int lane_size, FILE *fp)
{
	union { u32 bits; float value; } f32 = { .bits = lane };
	union { u64 bits; double value; } f64 = { .bits = lane };

	if (lane_size == sizeof(f32))
		return fprintf(fp, "%.9g", f32.value);

	return fprintf(fp, "%.17g", f64.value);
}

static const struct vector_format formats[] = {
	{ "f32", 4, fprintf_float },
	{ "f64", 8, fprintf_float },
	{ "i8",  1, fprintf_signed },
	{ "i16", 2, fprintf_signed },
	{ "i32", 4, fprintf_signed },
	{ "i64", 8, fprintf_signed },
	{ "hex", 8, fprintf_hex },
};

int parse_vector_format(const struct option *opt, const char *str, int unset)
{
	const struct vector_format **format = opt->value;

	*format = NULL;
	if (unset)
		return 0;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(str, formats[i].name)) {
			*format = &formats[i];
			return 0;
		}
	}

	pr_err("Unknown vector format '%s'\n", str);
	return -1;
}

static int fprintf_lanes(const u64 *vector, unsigned int qwords,
			 const struct vector_format *format, FILE *fp)
{
	int printed = 0;

	for (unsigned int i = 0; i < qwords * sizeof(u64) / format->lane_size; i++) {
		printed += fprintf(fp, i ? "," : "{");
		printed += format->fprintf_lane(vector__get_lane(vector, format->lane_size, i),
						format->lane_size, fp);
	}

	return printed + fprintf(fp, "} ");
}

/* Like regs_dump__fprintf(), but without the vector and mask registers that are all zero. */
int regs_dump__fprintf_lanes(const struct regs_dump *regs, const char *arch,
			     const struct vector_format *format, FILE *fp)
{
	struct regs_dump scalars = {
		.abi	= regs->abi,
		.mask	= regs_dump__get_scalar_mask(regs, arch),
		.regs	= regs->regs,
	};
	int printed = regs_dump__fprintf(&scalars, arch, fp);

	for (unsigned int i = 0; i < MAX_SIMD_REGS; i++) {
		unsigned int qwords;
		const u64 *vector = regs_dump__get_vector(regs, i, arch, &qwords);

		if (!vector || !memchr_inv(vector, 0, qwords * sizeof(u64)))
			continue;

		printed += fprintf(fp, "%s%u:",
				   perf_simd_class_name(arch, /*pred=*/false, qwords), i);
		printed += fprintf_lanes(vector, qwords, format, fp);
	}

	for (unsigned int i = 0; i < MAX_SIMD_REGS; i++) {
		const u64 *pred = regs_dump__get_pred(regs, i);

		if (!pred || !*pred)
			continue;

		printed += fprintf(fp, "%s%u:0x%" PRIx64 " ",
				   perf_simd_class_name(arch, /*pred=*/true, 1), i, *pred);
	}

	return printed;
}
