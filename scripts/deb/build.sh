#!/bin/bash
# Build the kernel and perf packages into build/deb.
# shellcheck source=scripts/kbuild.sh
. "$(dirname "$0")/../kbuild.sh"

PREFIX=/usr/lib/linux-perf-pebs
objects=$BUILD/obj/deb

# Kbuild leaves the packages in the folder above its objects.
kernel_packages() {
	kbuild "$TREE" "$objects" LOCALVERSION=-pebs KDEB_PKGVERSION="$version" \
		DEBFULLNAME="${maintainer% <*}" DEBEMAIL="$email" bindeb-pkg
	# linux-libc-dev would replace the distribution's, and outlast our removal.
	rm "$BUILD"/obj/linux-libc-dev_*.deb "$BUILD"/obj/*.{buildinfo,changes}
}

perf_package() {
	local work=$BUILD/obj/perf-deb root=$BUILD/obj/perf-deb/debian/linux-perf-pebs

	rm -rf "$work/debian"
	perf_make "$TREE" "$work" prefix=$PREFIX ETC_PERFCONFIG=/etc/perfconfig DESTDIR="$root" \
		BUILD_BPF_SKEL=1 CORESIGHT=1 install-bin install-man
	mkdir -p "$work/selftests"
	make -C "$TREE/tools/testing/selftests/perf_events/arch_pebs" -j"$JOBS" CC="ccache gcc" \
		OUTPUT="$work/selftests" KHDR_INCLUDES="-isystem $objects/usr/include" \
		INSTALL_PATH="$root$PREFIX/selftests" all install

	cd "$work"
	cp -r "$TOP"/scripts/deb/debian/. debian
	sed -i "s|@MAINTAINER@|$maintainer|; s|@VERSION@|$version|; s|@DATE@|$(date -R)|" \
		debian/{control,changelog}
	# Debian's perf diverts /usr/bin/perf, and no file can be diverted twice.
	for step in link installalternatives compress fixperms 'strip --no-automatic-dbgsym -Xselftests' \
		'shlibdeps -Xvectors32' installdeb gencontrol md5sums; do
		# shellcheck disable=SC2086
		DEB_RULES_REQUIRES_ROOT=no dh_$step
	done
	dpkg-deb --root-owner-group --build "$root" "$BUILD/obj"
}

need_plain_paths
lock "$BUILD/deb.lock"
"$TOP/scripts/deb/configure.sh" "$objects"
unset CONFIG
version=$(make -sC "$TREE" kernelversion)-$(date -u +%Y%m%d.%H%M)
email=$(project_git -C "$TREE" log -1 --format=%ae)
maintainer="$(project_git -C "$TREE" log -1 --format=%an) <$email>"

rm -f "$BUILD"/obj/*.deb
stage deb-kernel "the kernel (a distribution's config takes hours)" kernel_packages
stage deb-perf "perf, with the libraries of Debian's" perf_package

# The packages of an earlier run stay until these are complete.
mkdir -p "$BUILD/deb"
rm -f "$BUILD"/deb/linux-{image,headers,perf}-*.deb
mv "$BUILD"/obj/*.deb "$BUILD/deb"
ls "$BUILD"/deb/*.deb
