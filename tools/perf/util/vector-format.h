/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VECTOR_FORMAT_H
#define __PERF_VECTOR_FORMAT_H

#include <stdio.h>

struct option;
struct regs_dump;
struct vector_format;

int parse_vector_format(const struct option *opt, const char *str, int unset);
int regs_dump__fprintf_lanes(const struct regs_dump *regs, const char *arch,
			     const struct vector_format *format, FILE *fp);

#endif /* __PERF_VECTOR_FORMAT_H */
