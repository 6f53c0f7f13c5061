#!/usr/bin/env bash
# package.sh [linux] [headless] [windows] makes the named packages, or all three. It writes them to $DIST, or else to
# dist/. It needs bin/flightdeck.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=$(bin/flightdeck --version | awk '{print $NF}')
arch=$(go env GOARCH)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
dist=${DIST:-dist}
mkdir -p "$dist"

# build FILE [FLAG...]. TRIMPATH=false keeps this machine's paths in the program, and saves compiling everything again.
build() { go build -trimpath="${TRIMPATH:-true}" -ldflags "-s -w ${LINK:-}" -o "$1" "${@:2}" "./cmd/${PROGRAM:-flightdeck}"; }

add_manual() {
  mkdir -p "$1"
  cp -R README.md LICENSE docs "$1"
  install -D -m 644 assets/fonts/LICENSE "$1/assets/fonts/LICENSE"
}

add_desktop_files() {
  install -D -m 644 assets/flightdeck.desktop "$1/applications/flightdeck.desktop"
  install -D -m 644 assets/icon.png "$1/icons/hicolor/256x256/apps/flightdeck.png"
  install -D -m 644 assets/icon.svg "$1/icons/hicolor/scalable/apps/flightdeck.svg"
  bin/flightdeck completion bash | install -D -m 644 /dev/stdin "$1/bash-completion/completions/flightdeck"
  bin/flightdeck completion zsh | install -D -m 644 /dev/stdin "$1/zsh/vendor-completions/_flightdeck"
  bin/flightdeck completion fish | install -D -m 644 /dev/stdin "$1/fish/vendor_completions.d/flightdeck.fish"
}

archive() {
  tar -C "$stage" --owner=0 --group=0 --numeric-owner --sort=name -czf "$dist/$1.tar.gz" "$1"
  echo "$dist/$1.tar.gz"
}

for_linux() {
  local name="flightdeck-$version-linux-$arch"
  build "$stage/$name/flightdeck"
  add_manual "$stage/$name"
  add_desktop_files "$stage/$name/share"
  archive "$name"
  for_debian "$stage/$name/flightdeck"
}

for_debian() {
  local root="$stage/deb" libc debian_arch=${arch/386/i386}
  local file="$dist/flightdeck_${version}_$debian_arch.deb"
  install -D "$1" "$root/usr/bin/flightdeck"
  add_manual "$root/usr/share/doc/flightdeck"
  cat LICENSE assets/fonts/LICENSE >"$root/usr/share/doc/flightdeck/copyright"
  add_desktop_files "$root/usr/share"
  libc=$(objdump -p "$1" | sed -n 's/.*GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)
  # .NET needs ICU, whose package has a different name in each release of Debian. The installer of .NET needs curl.
  install -D -m 644 /dev/stdin "$root/DEBIAN/control" <<CONTROL
Package: flightdeck
Version: $version
Architecture: $debian_arch
Maintainer: The Flightdeck authors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f 1)
Depends: libc6 (>= $libc), libgl1, libx11-6, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1
Recommends: libicu76 | libicu74 | libicu72 | libicu70 | libicu-dev, curl, ca-certificates, xdg-utils, dbus, at-spi2-core
Description: desktop cockpit for .NET developers and their coding agents
 An editor, a debugger and live maps of the code, shared with an agent over MCP.
 Run "flightdeck setup" once, to install the .NET SDK if you have none.
CONTROL
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$file" >/dev/null
  echo "$file"
}

for_headless() {
  local name="flightdeck-$version-linux-$arch-headless"
  CGO_ENABLED=0 build "$stage/$name/flightdeck" -tags headless
  add_manual "$stage/$name"
  archive "$name"
}

# MinGW-w64 compiles for x64, whatever this machine is.
for_windows() {
  local name="flightdeck-$version-windows-amd64"
  GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc LINK=-H=windowsgui build "$stage/$name/flightdeck.exe"
  GOOS=windows GOARCH=amd64 CGO_ENABLED=0 PROGRAM=flightdeck-console build "$stage/$name/flightdeck.com"
  add_manual "$stage/$name"
  (cd "$stage" && zip -q -r -X "$name.zip" "$name")
  mv "$stage/$name.zip" "$dist"
  echo "$dist/$name.zip"
}

[ $# -gt 0 ] || set -- linux headless windows
for package; do
  case $package in
    linux) for_linux ;;
    headless) for_headless ;;
    windows) for_windows ;;
    *) echo "usage: $0 [linux] [headless] [windows]" >&2 && exit 2 ;;
  esac
done
