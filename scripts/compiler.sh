#!/bin/bash
# Fail unless gcc and g++ can build the emulator and the tests.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

MINIMUM_VERSION=16

for compiler in gcc g++; do
	version=$("$compiler" -dumpfullversion 2>/dev/null) || version=
	[[ $version =~ ^([0-9]+) ]] && ((BASH_REMATCH[1] >= MINIMUM_VERSION)) ||
		die "GCC $MINIMUM_VERSION or later is needed, but $compiler is ${version:-missing or not GCC}" \
			"The emulator and the tests are C23 and C++23. Put a newer gcc and g++ first in PATH." \
			"make apply, make series and make deb work with the compilers of Debian 12 and 13."
done
