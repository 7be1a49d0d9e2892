// SPDX-License-Identifier: GPL-2.0
/*
 * Why an Intel core PMU refused an event.
 *
 * The kernel answers with a bare EINVAL or EOPNOTSUPP. The cause is what must
 * be taken away from the event for a trial to open.
 */
#include <cpuid.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "util/evsel.h"
#include "util/mem-events.h"
#include "util/perf_api_probe.h"
#include "util/perf_regs.h"
#include "util/pmu.h"
#include "util/pmus.h"

#define CPUID_1_ECX_HYPERVISOR	BIT(31)
#define CPUID_PERFMON_EXT	0x23
#define SUBLEAVES_ARCH_PEBS	(BIT(4) | BIT(5))

static bool cpu_is_intel(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(0, &eax, &ebx, &ecx, &edx) && ebx == signature_INTEL_ebx;
}

static bool cpu_is_virtual(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_1_ECX_HYPERVISOR);
}

static bool cpu_has_arch_pebs(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(CPUID_PERFMON_EXT, 0, &eax, &ebx, &ecx, &edx) &&
	       (eax & SUBLEAVES_ARCH_PEBS) == SUBLEAVES_ARCH_PEBS;
}

static bool booted_with_noarchpebs(void)
{
	char *cmdline;
	size_t size;
	bool found;

	if (procfs__read_str("cmdline", &cmdline, &size))
		return false;

	found = strstr(cmdline, "noarchpebs");
	free(cmdline);
	return found;
}

/* For a PMU whose max_precise is 0. */
static const char *why_no_pebs(void)
{
	if (cpu_has_arch_pebs() && booted_with_noarchpebs())
		return "Architectural PEBS is turned off.\n"
		       "Remove 'noarchpebs' from the kernel command line.";
	if (cpu_has_arch_pebs())
		return "This CPU has architectural PEBS, but the kernel does not drive it.\n"
		       "Boot Linux 6.19, or a kernel with CONFIG_PERF_EVENTS_INTEL_ARCH_PEBS.";
	if (cpu_is_virtual())
		return "This virtual machine has no PEBS.\n"
		       "Record on the host, or use events without the 'p' modifier.";

	return "This CPU offers no PEBS.\n"
	       "Use events without the 'p' modifier.";
}

const char *arch__no_mem_events_reason(void)
{
	const struct perf_pmu *pmu = perf_pmus__find_core_pmu();

	if (!cpu_is_intel() || (pmu && pmu->max_precise > 0))
		return NULL;

	return why_no_pebs();
}

static bool opens_without_regs(struct perf_event_attr attr)
{
	attr.sample_type &= ~(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
	attr.sample_regs_intr = 0;
	attr.sample_regs_user = 0;
	attr.sample_simd_regs_enabled = 0;
	return !perf_try_open(&attr);
}

static bool opens_without_branches(struct perf_event_attr attr)
{
	attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	return !perf_try_open(&attr);
}

static bool opens_without_read(struct perf_event_attr attr)
{
	attr.sample_type &= ~PERF_SAMPLE_READ;
	return !perf_try_open(&attr);
}

static bool opens_at_level(struct perf_event_attr attr, int precise_ip)
{
	attr.precise_ip = precise_ip;
	return !perf_try_open(&attr);
}

/* For a precise event that does not open on a PMU with PEBS. */
static const char *why_not_precise(struct perf_event_attr attr, int err)
{
	if (attr.precise_ip == 3 && opens_at_level(attr, 2))
		return "No counter can sample this event at precise level 3.\n"
		       "Use ':pp', or ':P' for the highest level that works.";

	if (opens_without_regs(attr))
		return "This CPU's precise records do not hold these registers.\n"
		       "Remove the 'p' modifier, or -I, --user-regs and --call-graph dwarf.";

	if (!opens_at_level(attr, 0))
		return NULL;

	if (err == ENOMEM)
		return "Not enough contiguous kernel memory for a PEBS buffer.\n"
		       "Free some memory and try again.";
	if (opens_without_branches(attr))
		return "This CPU's precise records do not hold branches.\n"
		       "Remove the 'p' modifier, or -b, -j and --call-graph lbr.";
	if (attr.exclude_host)
		return "A precise event cannot sample a guest.\n"
		       "Remove the 'p' or the 'G' modifier.";

	return "This event cannot be sampled precisely.\n"
	       "Remove the 'p' modifier.";
}

/* For a member that opens alone. */
static const char *why_not_in_group(struct evsel *evsel)
{
	struct evsel *leader = evsel__leader(evsel);

	if (leader == evsel || evsel__find_pmu(leader) != evsel__find_pmu(evsel))
		return NULL;

	return "The event does not fit in its group: too few counters can take its members.\n"
	       "Split the group, lower its precise levels, or add ':W' to let perf split it.";
}

static const char *why_refused(struct evsel *evsel, const struct perf_pmu *pmu, int err)
{
	struct perf_event_attr attr = evsel->core.attr;

	/* Such an event has been tried at every level. */
	if (evsel->precise_max)
		attr.precise_ip = 0;

	if (!perf_try_open(&attr))
		return err == EINVAL ? why_not_in_group(evsel) : NULL;

	/* config2 is acr_mask. */
	if (attr.config2 && opens_without_read(attr)) {
		if (evsel__leader(evsel) != evsel && evsel__leader(evsel)->core.attr.precise_ip)
			return why_not_in_group(evsel);

		return "Only a group with a precise leader can sample a count under acr_mask.\n"
		       "Add the 'p' modifier to the leader of the group, or remove ':S'.";
	}

	if (!attr.precise_ip) {
		if (attr.sample_simd_regs_enabled ||
		    !(attr.sample_regs_intr & arch__legacy_vector_mask()) ||
		    !opens_without_regs(attr))
			return NULL;

		return "This kernel samples XMM registers only with a precise event.\n"
		       "Add the 'p' modifier.";
	}

	if (!pmu->max_precise)
		return why_no_pebs();

	return why_not_precise(attr, err);
}

int arch_evsel__refusal_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);
	const char *why;

	/* An event with aux-output opens only behind its AUX event, so no trial tells. */
	if (!cpu_is_intel() || !pmu || !pmu->is_core || evsel->core.attr.aux_output)
		return 0;

	why = why_refused(evsel, pmu, err);
	return why ? scnprintf(msg, size, "%s: %s", evsel__name(evsel), why) : 0;
}
