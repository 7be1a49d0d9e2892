// SPDX-License-Identifier: GPL-2.0
/*
 * program_N JOURNAL: perform phase N of the journal's plan with two threads, and
 * write each execution of a loop to the journal.
 *
 * The threads wait for each other without leaving their CPUs, so that records
 * stay in the buffer of one while the other changes what they mean.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "journal.h"
#include "scheduling.h"

/* Keeps an event well below the default perf_event_max_sample_rate. */
constexpr uint32_t MICROSECONDS_PER_SAMPLE = 25;
/* The file offset of loop_table in a module */
constexpr off_t TABLE_OFFSET = 4096;

struct thread {
	pthread_t handle;
	pid_t tid;
	int cpu;
	char comm[NAME_SIZE];
	/* Odd during a rename */
	atomic_uint rename_sequence;
	atomic_uint signal_count;
	atomic_bool started, finished, signal_handled;
};

extern const char loop_table[];

static const char *const module_names[MODULE_COUNT] = { "module_0.so", "module_1.so", "module_2.so" };
static const char *const module_paths[MODULE_COUNT] = { "./module_0.so", "./module_1.so", "./module_2.so" };

static struct journal *journal;
static char **arguments;
static char program_name[NAME_SIZE];
static int phase_index;
static struct thread threads[THREAD_COUNT];
static thread_local struct thread *self;

/*
 * Guards the mappings and the renames. It also keeps long system calls, which
 * the reader cannot preempt, apart from long loops, which need the reader.
 */
static atomic_flag lock;
static int mapped_modules[MAPPING_COUNT];

static void yield_and_stall(void)
{
	/* After a migration, the other thread may need this CPU. */
	sched_yield();
	stall_cpu(400);
}

static void wait_until_set(const atomic_bool *flag)
{
	while (!*flag)
		yield_and_stall();
}

[[noreturn]] static void wait_until_killed(void)
{
	for (;;)
		yield_and_stall();
}

static void move_to_cpu(int cpu)
{
	pin_to_cpu(cpu);
	self->cpu = cpu;
}

static uint32_t count_interruptions(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw + self->signal_count;
}

static void execute_loop(const struct operation *operation, const char *table, const char *file_name)
{
	const char *loop = table + operation->loop_index * LOOP_SIZE;
	unsigned int rename_sequence = self->rename_sequence;
	struct execution execution = {
		.branch_address = (uintptr_t)loop + LOOP_BRANCH_OFFSET,
		.branch_count = operation->branch_count,
		.pid = getpid(),
		.tid = gettid(),
		.cpu = sched_getcpu(),
	};
	uint32_t interruption_count;

	strcpy(execution.comm, self->comm);
	strcpy(execution.file_name, file_name);

	interruption_count = count_interruptions();
	execution.start_ns = read_event_clock(journal);
	((void (*)(long))loop)(operation->branch_count);
	execution.end_ns = read_event_clock(journal);
	execution.interruption_count = count_interruptions() - interruption_count;

	if (rename_sequence % 2 || rename_sequence != self->rename_sequence)
		execution.comm[0] = '\0';
	journal->executions[operation->loop_index] = execution;
}

static char *get_mapping_address(int mapping)
{
	return (char *)0x70000000 + mapping * 0x100000;
}

/* Map the next module at the address of @mapping. */
static void map_next_module(int mapping)
{
	int module = (mapped_modules[mapping] + 1) % MODULE_COUNT;
	int fd = open(module_paths[module], O_RDONLY);

	if (mmap(get_mapping_address(mapping), 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		 TABLE_OFFSET) == MAP_FAILED)
		err(1, "mmap %s", module_paths[module]);
	close(fd);
	mapped_modules[mapping] = module;
}

static void run_in_library(const struct operation *operation)
{
	void *library = dlopen(module_paths[operation->argument], RTLD_NOW);

	if (!library)
		errx(1, "%s", dlerror());
	execute_loop(operation, dlsym(library, "loop_table"), module_names[operation->argument]);
	dlclose(library);
}

static void handle_signal(int, siginfo_t *info, void *)
{
	execute_loop(info->si_value.sival_ptr, loop_table, program_name);
	self->signal_count++;
	self->signal_handled = true;
}

static void run_in_signal_handler(const struct operation *operation)
{
	struct thread *target = &threads[operation->argument];

	target->signal_handled = false;
	if (pthread_sigqueue(target->handle, SIGUSR1, (union sigval) { .sival_ptr = (void *)operation }))
		errx(1, "pthread_sigqueue failed");
	wait_until_set(&target->signal_handled);
}

static void run_in_child(const struct operation *operation)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		execute_loop(operation, loop_table, program_name);
		_exit(0);
	}
	if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
		errx(1, "the child of operation %u failed", operation->loop_index);
}

/*
 * Not with pthread_setname_np(). It leaves dentries below /proc/PID/task, on which a
 * real-time parent spins for ever if it reaps the process while a thread releases them.
 */
static void rename_thread(const struct operation *operation)
{
	struct thread *target = &threads[operation->argument];
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/comm", target->tid);
	fd = open(path, O_WRONLY);
	target->rename_sequence++;
	snprintf(target->comm, sizeof(target->comm), "name_%u", operation->loop_index);
	if (write(fd, target->comm, strlen(target->comm)) < 0)
		err(1, "%s", path);
	target->rename_sequence++;
	close(fd);
}

static void perform_locked_operation(const struct operation *operation)
{
	while (atomic_flag_test_and_set(&lock))
		yield_and_stall();

	switch (operation->type) {
	case RUN_LONG_LOOP:
		execute_loop(operation, loop_table, program_name);
		break;
	case RUN_IN_MAPPING:
		execute_loop(operation, get_mapping_address(operation->argument),
			     module_names[mapped_modules[operation->argument]]);
		break;
	case RUN_IN_LIBRARY:
		run_in_library(operation);
		break;
	case RUN_IN_SIGNAL_HANDLER:
		run_in_signal_handler(operation);
		break;
	case RUN_IN_CHILD:
		run_in_child(operation);
		break;
	case UNMAP_AND_MAP:
		munmap(get_mapping_address(operation->argument), 4096);
		[[fallthrough]];
	case REPLACE_MAPPING:
		map_next_module(operation->argument);
		break;
	case RENAME_THREAD:
		rename_thread(operation);
		break;
	default:
		errx(1, "unknown operation type %d", operation->type);
	}

	atomic_flag_clear(&lock);
}

static void perform_operation(const struct operation *operation)
{
	switch (operation->type) {
	case RUN_IN_PROGRAM:
		execute_loop(operation, loop_table, program_name);
		break;
	case MIGRATE:
		move_to_cpu((self->cpu + 1) % CPU_COUNT);
		break;
	case SLEEP:
		usleep(operation->argument);
		break;
	case STALL:
		stall_cpu(operation->argument);
		break;
	default:
		perform_locked_operation(operation);
	}
	stall_cpu(operation->branch_count / journal->plan.period * MICROSECONDS_PER_SAMPLE);
}

[[noreturn]] static void end_phase(void)
{
	if (phase_index + 1 < journal->plan.phase_count) {
		arguments[0] = "./program_1";
		execv(arguments[0], arguments);
		err(1, "%s", arguments[0]);
	}

	journal->workload_finished = true;
	if (journal->plan.stop_method == STOP_AT_EXIT) {
		/* perf polls without a pause from one event's POLLHUP until the other's. */
		set_priority(0, READER_PRIORITY);
		for (int i = 0; i < THREAD_COUNT; i++)
			set_priority(threads[i].tid, READER_PRIORITY);
		_exit(0);
	}
	kill(getppid(), journal->plan.stop_method == STOP_BY_READ ? SIGINT : SIGTERM);
	wait_until_killed();
}

[[noreturn]] static void *run_thread(void *thread)
{
	const struct phase *phase = &journal->plan.phases[phase_index];
	int index = (struct thread *)thread - threads;
	struct thread *other = &threads[1 - index];

	self = thread;
	self->handle = pthread_self();
	self->tid = gettid();
	move_to_cpu(index);
	self->started = true;
	wait_until_set(&other->started);

	for (int i = 0; i < phase->operation_counts[index]; i++)
		perform_operation(&phase->operations[index][i]);

	self->finished = true;
	if (index != phase->last_thread)
		wait_until_killed();
	wait_until_set(&other->finished);
	end_phase();
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
	pthread_t second_thread;

	if (argc != 2 || sscanf(argv[0], "./program_%d", &phase_index) != 1)
		errx(2, "usage: ./program_N JOURNAL");
	set_priority(0, WORKLOAD_PRIORITY);

	arguments = argv;
	journal = map_journal(argv[1]);
	snprintf(program_name, sizeof(program_name), "%s", basename(argv[0]));
	for (int i = 0; i < THREAD_COUNT; i++)
		strcpy(threads[i].comm, program_name);
	for (int i = 0; i < MAPPING_COUNT; i++)
		map_next_module(i);
	sigaction(SIGUSR1, &action, nullptr);

	if (pthread_create(&second_thread, nullptr, run_thread, &threads[1]))
		errx(1, "pthread_create failed");
	run_thread(&threads[0]);
}
