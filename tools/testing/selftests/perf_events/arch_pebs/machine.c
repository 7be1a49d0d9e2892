// SPDX-License-Identifier: GPL-2.0
/* The machine under test: what it offers, its knobs, and how a test ends. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "machine.h"
#include "workload.h"

#define PMU_DIR		"/sys/bus/event_source/devices"
#define CPU_ONLINE	"/sys/devices/system/cpu/cpu%d/online"
#define NOBODY		65534
#define DEFAULT_SKID	64
#define DEFAULT_OVERCOUNT 4

struct machine machine;

static char *skip_reason;
static size_t skip_reason_size;

/* Shared, so that the knobs are restored however the test dies. */
static struct {
	int nr;
	struct {
		char path[96];
		long value;
	} knob[8];
} *saved;

static void __attribute__((constructor)) share_saved_knobs(void)
{
	saved = mmap(NULL, sizeof(*saved), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* A timeout kills the process that would tear the test down. */
	atexit(machine_restore);
}

void fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	fputs("# ", stderr);
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
	va_end(args);
	_exit(KSFT_FAIL);
}

void skip(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(skip_reason, skip_reason_size, fmt, args);
	va_end(args);
	_exit(KSFT_SKIP);
}

long read_value(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	CHECK(fd >= 0 && read(fd, text, sizeof(text) - 1) > 0, "%s: %m", path);
	close(fd);
	return atol(text);
}

static void write_value(const char *path, long value)
{
	int fd = open(path, O_WRONLY);

	CHECK(fd >= 0 && dprintf(fd, "%ld\n", value) > 0, "%s: %m", path);
	close(fd);
}

static const char *pmu_path(const char *file)
{
	static char path[128];

	snprintf(path, sizeof(path), PMU_DIR "/%s/%s", machine.pmu, file);
	return path;
}

bool pmu_has(const char *file)
{
	return !access(pmu_path(file), F_OK);
}

long pmu_value(const char *file)
{
	return read_value(pmu_path(file));
}

static const char *pmu_name(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (access(PMU_DIR "/cpu_core", F_OK))
		return "cpu";

	__cpuid_count(0x1a, 0, eax, ebx, ecx, edx);
	return eax >> 24 == 0x20 ? "cpu_atom" : "cpu_core";
}

static void enumerate_pebs(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (!__get_cpuid_count(0x23, 0, &eax, &ebx, &ecx, &edx) || (eax & 0x30) != 0x30)
		return;

	__cpuid_count(0x23, 4, eax, ebx, ecx, edx);
	machine.groups = ebx;
	__cpuid_count(0x23, 5, eax, ebx, ecx, edx);
	machine.counters = __builtin_popcount(eax);
	machine.pdist = __builtin_popcount(eax & ebx);
}

static int get_env_number(const char *name, int default_value)
{
	const char *text = getenv(name);

	return text ? atoi(text) : default_value;
}

void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(!sched_setaffinity(0, sizeof(set), &set), "CPU %d: %m", cpu);

	machine = (struct machine) {
		.cpu = cpu,
		.pmu = pmu_name(),
		.skid = get_env_number("ARCH_PEBS_SKID", DEFAULT_SKID),
		.overcount = get_env_number("ARCH_PEBS_OVERCOUNT", DEFAULT_OVERCOUNT),
	};
	enumerate_pebs();
	if (!pmu_has("type"))
		return;

	machine.type = pmu_value("type");
	machine.max_precise = pmu_value("caps/max_precise");
}

void machine_setup(char *reason, size_t size)
{
	cpu_set_t set;
	int cpu = 0;

	skip_reason = reason;
	skip_reason_size = size;

	CHECK(!sched_getaffinity(0, sizeof(set), &set), "%m");
	while (!CPU_ISSET(cpu, &set))
		cpu++;
	move_to(cpu);
}

/* A context switch would empty the hardware's buffer. */
void keep_others_away(void)
{
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { .sched_priority = 1 });
}

long get_preemption_count(void)
{
	struct rusage self, children;

	CHECK(!getrusage(RUSAGE_SELF, &self) && !getrusage(RUSAGE_CHILDREN, &children), "%m");
	return self.ru_nivcsw + children.ru_nivcsw;
}

/* The last CPU is of the other core type, if there is one. */
int other_cpu(void)
{
	int last = sysconf(_SC_NPROCESSORS_ONLN) - 1;

	if (!last)
		skip("needs two CPUs");
	return machine.cpu == last ? 0 : last;
}

__u64 now_ns(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC_RAW, &ts);
	return ts.tv_sec * 1000000000ULL + ts.tv_nsec;
}

__u64 get_tsc_khz(void)
{
	static __u64 khz;

	if (!khz) {
		__u64 start_ns = now_ns(), start_tsc = __builtin_ia32_rdtsc();

		usleep(10000);
		khz = (__builtin_ia32_rdtsc() - start_tsc) * 1000000 / (now_ns() - start_ns);
	}
	return khz;
}

__u64 spins_in(int ms)
{
	__u64 before = progress, best = ~0ULL;

	/* The fastest run is the one that nothing interrupted. */
	for (int i = 0; i < 4; i++) {
		__u64 start = now_ns(), time;

		RUN(SPIN(20000));
		time = now_ns() - start;
		best = time < best ? time : best;
	}
	progress = before;
	return ms * 1000000ULL * 20000 / best;
}

int rounds(int usual)
{
	return get_env_number("ARCH_PEBS_ROUNDS", usual);
}

void need_pebs(void)
{
	if (!machine.counters)
		skip("the CPU has no architectural PEBS");
	if (!machine.max_precise)
		skip("the kernel offers no precise events");
	if (geteuid())
		skip("needs root");
}

void need_groups(__u32 groups)
{
	if (groups & ~machine.groups)
		skip("the CPU lacks record groups %#x", groups & ~machine.groups);
}

bool has_shadow_stacks(void)
{
	struct step probe[] = { SHADOW_STACK_ON, SHADOW_STACK_OFF, END };

	run_steps(probe);
	return !probe[0].ret;
}

void need_shadow_stacks(void)
{
	if (!has_shadow_stacks())
		skip("no user shadow stacks");
}

void need_own_machine(void)
{
	if (getenv("ARCH_PEBS_SHARED_MACHINE"))
		skip("changes a setting of the machine");
}

/* Returns the index of @path among the saved knobs, or their number. */
static int find_knob(const char *path)
{
	int i = 0;

	while (i < saved->nr && strcmp(saved->knob[i].path, path))
		i++;
	return i;
}

bool is_knob_changed(const char *path)
{
	return find_knob(path) < saved->nr;
}

void knob_set(const char *path, long value)
{
	int i = find_knob(path);

	if (!access(path, R_OK)) {
		if (read_value(path) == value)
			return;
		need_own_machine();
	}

	if (i == saved->nr) {
		if (access(path, W_OK))
			skip("cannot write %s", path);
		CHECK(i < ARRAY_SIZE(saved->knob), "too many knobs");
		snprintf(saved->knob[i].path, sizeof(saved->knob[i].path), "%s", path);
		saved->knob[i].value = read_value(path);
		saved->nr++;
	}
	write_value(path, value);
}

void machine_restore(void)
{
	while (saved->nr) {
		saved->nr--;
		write_value(saved->knob[saved->nr].path, saved->knob[saved->nr].value);
	}
}

void cpu_set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), CPU_ONLINE, cpu);
	knob_set(path, online);
}

void become_nobody(void)
{
	knob_set("/proc/sys/kernel/perf_event_paranoid", 2);
	CHECK(!setuid(NOBODY), "%m");
	prctl(PR_SET_DUMPABLE, 1);
}

pid_t spawn(void)
{
	pid_t pid = fork();

	CHECK(pid >= 0, "%m");
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

void reap(pid_t pid)
{
	int status;

	CHECK(waitpid(pid, &status, 0) == pid, "%m");
	CHECK(!status, "a child ended with status %#x", status);
}
