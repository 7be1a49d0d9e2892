#!/bin/bash
# packages.sh PACKAGE...: install those that are missing.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

install() {
	"${sudo[@]}" apt-get -q update || true
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=600 \
		install --no-remove --no-install-recommends "${missing[@]}" ||
		die "apt could not install the packages" \
			"Its reason is above. Check the network and apt's sources, then try again."
}

type -P apt-get dpkg-query >/dev/null || die "apt-get is missing: the build needs Debian 12 or 13"
mapfile -t missing < <(printf '%s\n' "$@" |
	grep -vxFf <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
[ ${#missing[@]} != 0 ] || exit 0

sudo=()
if [ "$(id -u)" != 0 ]; then
	echo "Installing with sudo: ${missing[*]}" >&2
	type -P sudo >/dev/null && sudo true ||
		die "sudo is missing or refused" "As root, run: apt-get install ${missing[*]}"
	sudo=(sudo)
fi
stage packages "installing ${missing[*]}" install
