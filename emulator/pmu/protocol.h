/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A request to the model is CPUID at any privilege level, with the leaf in EAX,
 * a number in ECX and the address of a string in RDX. The answer is a status in
 * EAX and a result in EDX:ECX.
 */
#ifndef PMU_PROTOCOL_H
#define PMU_PROTOCOL_H

#define MODEL_SET		0x504d5500	/* switches */
#define MODEL_TALLY		0x504d5501	/* a name and a CPU */
#define MODEL_HISTOGRAM_ADDRESS	0x504d5502	/* an entry's number */
#define MODEL_HISTOGRAM_COUNT	0x504d5503	/* likewise */

#define MODEL_DONE		0x454e4f44
#define MODEL_REFUSED		0x4c494146

#define MODEL_ALL_CPUS		0xffffffffU
#define MODEL_TEXT_MAX		512

#endif
