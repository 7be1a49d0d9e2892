#!/bin/bash
# What "make deb" does with the config that it is given.
# shellcheck source=tests/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"

configure_from() {
	CONFIG=$1 "$TOP/scripts/deb/configure.sh" "$WORK/objects"
}

cd "$WORK" || exit
cat "$BUILD/obj/default/.config" "$TOP/tests/deb/reduced.config" >clean
check "a config is accepted" configure_from clean
cp objects/.config expected
check_eq "it gains the driver and a key of its own, and keeps its modules" \
	'CONFIG_BINFMT_MISC=m CONFIG_MODULE_SIG_KEY="certs/signing_key.pem" CONFIG_PERF_EVENTS_INTEL_ARCH_PEBS=y CONFIG_SYSTEM_TRUSTED_KEYS=""' \
	"$(grep -E '^CONFIG_(BINFMT_MISC|MODULE_SIG_KEY|.*ARCH_PEBS|SYSTEM_TRUSTED_KEYS)=' expected | sort | paste -sd ' ')"

sed '1s/^/\xef\xbb\xbf/; s/$/ \r/' clean | gzip >'-my $(config).gz'
check "so is one from another editor, compressed, with an odd name" configure_from '-my $(config).gz'
check "with the same result" diff expected objects/.config

fails "a missing file is named" 'there is no kernel config absent' configure_from absent
fails "so is a folder" 'there is no kernel config objects' configure_from objects
sed 's/CONFIG_X86_64=y/CONFIG_ARM64=y/' clean >arm64
fails "another architecture is refused" 'arm64 is not the config of an x86-64 kernel' configure_from arm64
sed 's/CONFIG_CPU_SUP_INTEL=y/# CONFIG_CPU_SUP_INTEL is not set/' clean >amd
fails "and a config without Intel's CPUs" 'amd rules the driver out' configure_from amd
finish
