// SPDX-License-Identifier: GPL-2.0
// Two threads, each on its own CPU, update adjacent members of one cache line through virtual calls.
#include <barrier>
#include <cstdio>
#include <functional>
#include <sched.h>
#include <thread>

namespace sharing {

struct alignas(64) Totals {
	volatile unsigned long first, second;
};

Totals totals;

struct Generator {
	virtual unsigned long get_next() = 0;
};

template <unsigned long multiplier> struct Congruential : Generator {
	unsigned long state = 1;

	unsigned long get_next() override
	{
		return state = state * multiplier + 1;
	}
};

template <volatile unsigned long Totals::*member>
[[gnu::noipa]] void accumulate(Generator &generator, Totals *result)
{
	for (int round = 0; round < 400'000; round++) {
		// Iterations of varying length keep the emulated CPUs out of lockstep.
		if (auto value = generator.get_next() >> 40; value % 4)
			result->*member = result->*member + value;
	}
}

template <volatile unsigned long Totals::*member, unsigned long multiplier>
void run_worker(int cpu, std::barrier<> &start)
{
	Congruential<multiplier> generator;
	cpu_set_t cpus = {};

	// The result is the same where this fails, as on a host that lacks the CPU.
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	start.arrive_and_wait();
	accumulate<member>(generator, &totals);
}

} // namespace sharing

int main()
{
	using namespace sharing;
	std::barrier start(2);
	std::thread worker(run_worker<&Totals::first, 69069>, 0, std::ref(start));

	run_worker<&Totals::second, 1664525>(1, start);
	worker.join();
	std::printf("%lu %lu\n", totals.first, totals.second);
}
