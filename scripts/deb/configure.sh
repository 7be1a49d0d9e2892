#!/bin/bash
# configure.sh DIR: make DIR/.config from $CONFIG, or from the running kernel's config.
# shellcheck source=scripts/kbuild.sh
. "$(dirname "$0")/../kbuild.sh"

config=$(expand_tilde "${CONFIG:-/boot/config-$(uname -r)}")
[ -n "${CONFIG:-}" ] || [ -f "$config" ] || config=/proc/config.gz
[ -f "$config" ] || die "there is no kernel config ${CONFIG:-for the running kernel}" \
	"Name one: make deb CONFIG=/boot/config-VERSION"
unset CONFIG

mkdir -p "$1"
zcat -f <"$config" | text - >"$1/.config"
grep -qx CONFIG_X86_64=y "$1/.config" ||
	die "$config is not the config of an x86-64 kernel: it lacks the line CONFIG_X86_64=y"

# A distribution's config names keys and certificates that only it has.
"$TREE/scripts/config" --file "$1/.config" --disable LOCALVERSION_AUTO \
	--undefine MODULE_SIG_KEY --undefine SYSTEM_TRUSTED_KEYS --undefine SYSTEM_REVOCATION_KEYS \
	--enable MODULE_SIG_ALL --enable PERF_EVENTS_INTEL_ARCH_PEBS
stage deb-config "from $config" kbuild "$TREE" "$1" olddefconfig
grep -qx CONFIG_PERF_EVENTS_INTEL_ARCH_PEBS=y "$1/.config" ||
	die "$config rules the driver out: it needs CONFIG_PERF_EVENTS and CONFIG_CPU_SUP_INTEL"
