# The commands of this repository: see "make help" and docs/building.md.

# Debian packages, installed when they are missing.
SERIES_PACKAGES := git rsync xz-utils dpkg-dev debian-archive-keyring
BUILD_PACKAGES := gcc g++ libc6-dev make patch ccache flex bison bc lz4 pkg-config \
	python3 python3-dev python3-setuptools libelf-dev libdw-dev libssl-dev libtraceevent-dev \
	zlib1g-dev liblzma-dev libzstd-dev libcapstone-dev \
	cpio xorriso isolinux syslinux-common bochsbios vgabios
DEMO_PACKAGES := libdevel-nytprof-perl sqlite3
TEST_PACKAGES := python3-ply python3-git $(DEMO_PACKAGES) sparse shellcheck cppcheck perl gawk \
	clang-22 libclang-rt-22-dev
CHECK_PACKAGES := kexec-tools bpftool libbpf-dev lld-22 llvm-22 quilt mmdebstrap python3-sphinx python3-yaml \
	gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross qemu-system-x86
BENCH_PACKAGES := gnuplot-nox qemu-system-x86
DEB_PACKAGES := build-essential debhelper kmod dwarves zstd openssl clang llvm asciidoc xmlto \
	libslang2-dev libperl-dev libunwind-dev libcap-dev libnuma-dev libbabeltrace-dev \
	libopencsd-dev libdebuginfod-dev systemtap-sdt-dev

# What the user typed stays text: make expands nothing in it.
SETTINGS := CMD CPU CPUS KERNEL SHARE MODEL APPEND PERF TOOLS TIMEOUT MEMORY MHZ ALLOW DMESG \
	LINUX BASE SIGNOFF CONFIG TESTS ROWS PROFILE KERNELS
$(foreach name,$(SETTINGS),$(eval override export $(name) := $$(value $(name))))
MAKEOVERRIDES :=
SHELL := /bin/bash
.SHELLFLAGS := -o pipefail -c

# $(call together,A,B) keeps the cores busy through the serial steps of each. B reports after A.
together = { $(2); } 2>&1 | { $(1) && cat >&2; }

.PHONY: help all demo run test check bench deb tree export series apply clean
.NOTPARALLEL:
.SILENT:

help: ## list these commands
	sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 8 | sed 's/^/  make /'

demo: all ## build, boot the emulated machine, profile a workload and show the results
	scripts/packages.sh $(DEMO_PACKAGES)
	scripts/demo.sh

run: all ## run CMD='...' in the guest, or a shell (CPU= CPUS= KERNEL= SHARE= MODEL= PERF=)
	case "$${KERNEL,,}" in stock|peer|full|debug) scripts/build.sh "$${KERNEL,,}";; esac
	case "$${PERF,,}" in stock) scripts/build.sh perf-stock;; esac
	scripts/run.sh

test: all ## run the linters and the tests, as CI does (TESTS= picks some)
	scripts/packages.sh $(TEST_PACKAGES)
	$(call together,scripts/build.sh stock perf-stock,scripts/build.sh peer perf-asan)
	scripts/test.sh

check: all ## run the slow checks: every commit, other configs, sanitizers, packages
	scripts/packages.sh $(TEST_PACKAGES) $(CHECK_PACKAGES) $(DEB_PACKAGES)
	scripts/build.sh stock perf-stock peer full debug
	scripts/test.sh --slow

bench: all ## measure the cost of a sample against the stock kernel and the peer (ROWS= PROFILE=)
	scripts/packages.sh $(BENCH_PACKAGES)
	scripts/build.sh stock peer
	scripts/bench.sh

deb: tree ## build kernel and perf packages in build/deb (CONFIG= names a kernel config)
	scripts/packages.sh $(BUILD_PACKAGES) $(DEB_PACKAGES)
	scripts/deb/build.sh

all: ## build the emulator, build/bzImage, build/perf and the selftests
	scripts/compiler.sh
	scripts/build.sh
	scripts/packages.sh $(SERIES_PACKAGES) $(BUILD_PACKAGES)
	# Downloads share a lock. With the short one done, Bochs compiles during the long ones.
	scripts/fetch.sh bochs >/dev/null
	$(call together,scripts/series/tree.sh,scripts/build.sh emulator)
	$(call together,scripts/build.sh ours selftests,scripts/build.sh perf)

tree: ## lay the series out as git commits in build/linux (BASE= picks a Debian version)
	scripts/packages.sh $(SERIES_PACKAGES)
	scripts/series/tree.sh

export: ## write the commits of build/linux back to patches/ and the new files
	scripts/series/export.sh

series: tree ## write plain patches to build/series (SIGNOFF=1 adds your sign-off)
	scripts/series/format.sh

apply: ## apply the series to your own 6.12.y tree, LINUX=dir, or change nothing
	scripts/packages.sh $(SERIES_PACKAGES)
	scripts/series/apply.sh

clean: ## delete what was built, but keep build/linux and the downloads
	[ ! -d build ] || find build -mindepth 1 -maxdepth 1 ! -name linux -exec rm -rf {} +
