#!/usr/bin/env bash
# provision.sh build|test|package|windows installs whatever that job needs and this machine lacks, and says what it installs.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/packages.sh

lint_version=2.12.2
delve_version=1.26.0 ruff_version=0.16.9 mypy_version=2.3.0
python_packages=(python=3.12.15 debugpy=1.8.22 requests=2.34.2 httpx=0.28.1 uvicorn=0.54.0 gunicorn=25.3.0)
# Roslyn's internal entry points for hot reload differ between this SDK and 10.0.100.
newest_sdk=10.0.401
sdk_versions=(8.0.408 ${FLIGHTDECK_LONG:+9.0.203} 10.0.100)
windows_sdk=10.0.100 windows_runtime=10.0.0

for_building() {
  if ! has go >/dev/null; then
    say "Go is missing. Install the version that go.mod names, or a later one."
    exit 1
  fi
  if [ "$(uname -s)" != Linux ]; then
    has cc >/dev/null || has gcc >/dev/null || { say "A C compiler is missing: install Xcode's command line tools on macOS, or MinGW-w64 on Windows."; exit 1; }
    return
  fi
  need "a C compiler" "gcc libc6-dev" gcc gcc has_headers stdio.h
  need "pkg-config" pkg-config pkgconf-pkg-config pkgconf has pkg-config
  need "OpenGL headers" libgl1-mesa-dev mesa-libGL-devel libglvnd has_headers GL/glx.h
  need "X11 headers (Xcursor, Xrandr, Xinerama, Xi, Xxf86vm)" xorg-dev \
    "libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel" "libxcursor libxrandr libxinerama libxi libxxf86vm" \
    has_headers X11/Xcursor/Xcursor.h X11/extensions/{Xrandr,Xinerama,XInput2,xf86vmode}.h
  need "xkbcommon headers" libxkbcommon-dev libxkbcommon-devel libxkbcommon has_headers xkbcommon/xkbcommon.h
  need "ICU, for .NET" libicu-dev libicu icu has_library 'libicuuc.so*'
  need "curl, for the .NET installer" "curl ca-certificates" curl curl has curl
  install_missing
}

for_testing() {
  if [ "$(uname -s)" != Linux ]; then
    say "The tests need Linux: they drive real windows under Xvfb."
    exit 1
  fi
  need "Xvfb" xvfb xorg-x11-server-Xvfb xorg-server-xvfb has Xvfb
  need "Mesa's software OpenGL" libgl1-mesa-dri mesa-dri-drivers mesa has_library 'swrast_dri.so'
  need "xdotool, openbox, wmctrl and xclip" "xdotool openbox wmctrl xclip" "xdotool openbox wmctrl xclip" "xdotool openbox wmctrl xclip" \
    has xdotool openbox wmctrl xclip
  need "xrandr" x11-xserver-utils xrandr xorg-xrandr has xrandr
  need "setxkbmap" x11-xkb-utils setxkbmap xorg-setxkbmap has setxkbmap
  need "Node.js and npm" "nodejs npm" "nodejs npm" "nodejs npm" has node npm
  need "ShellCheck" shellcheck ShellCheck shellcheck has shellcheck
  need "GTK 3" libgtk-3-0 gtk3 gtk3 has_library 'libgtk-3.so.0'
  need "the accessibility bus" at-spi2-core at-spi2-core at-spi2-core test -f '/usr/share/dbus-1/services/org.a11y.Bus.service'
  need "D-Bus and xmodmap" "dbus x11-xserver-utils" "dbus-daemon xmodmap" "dbus xorg-xmodmap" has dbus-daemon xmodmap
  need "Wine, for the Windows build" "wine wine64" wine-core wine has wine wineserver
  need "git" git git git has git
  need "dpkg-deb and objdump, to test the packages" "dpkg binutils" "dpkg binutils" "dpkg binutils" has dpkg-deb objdump
  need "Python with debugpy" python3-debugpy python3-debugpy python-debugpy /usr/bin/python3 -c 'import debugpy'
  need "PHP with curl, and its linter" "php-cli php-curl php-codesniffer" "php-cli php-pear-PHP-CodeSniffer" php \
    sh -c 'php -m | grep -q curl && command -v phpcs'
  need "a JDK, and Checkstyle" "default-jdk-headless checkstyle" "java-latest-openjdk-devel checkstyle" jdk-openjdk has javac checkstyle
  need "Tomcat, to trace a servlet" "libtomcat10-embed-java libjakarta-annotation-api-java" tomcat-lib tomcat10 \
    ls /usr/share/java/tomcat*-embed-core.jar /usr/share/java/jakarta-annotation-api.jar
  install_missing

  . scripts/env.sh
  install_linter
  install_language_tools
  install_traced_python
  for version in "${sdk_versions[@]}"; do install_sdk "$version"; done
  [ -z "${FLIGHTDECK_LONG:-}" ] || install_newest_sdk
  install_windows_sdk
  if [ ! -d e2e/tsclient/node_modules ] || [ e2e/tsclient/package-lock.json -nt e2e/tsclient/node_modules ]; then
    say "Installing the TypeScript MCP client, js-debug, OpenTelemetry, ESLint and tsc in e2e/tsclient"
    (cd e2e/tsclient && npm ci --silent --ignore-scripts --no-audit --no-fund)
  fi
}

for_packaging() {
  if [ "$(uname -s)" != Linux ]; then
    say "The packages are made on Linux."
    exit 1
  fi
  [[ ${*:-windows} != *windows* ]] ||
    need "MinGW-w64, for the Windows build" gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64-gcc has x86_64-w64-mingw32-gcc
  need "dpkg-deb, objdump and zip" "dpkg binutils zip" "dpkg binutils zip" "dpkg binutils zip" has dpkg-deb objdump zip
  install_missing
}

from_conda() { has micromamba >/dev/null && micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >/dev/null; }

# from_makers WHAT URL ARGUMENT... runs a tool's own installer. It is used when micromamba is not installed.
from_makers() { curl -fsSL "$2" | bash -s -- "${@:3}" || unreachable "$1"; }

unreachable() {
  say "$1 could not be had from its makers. Try again, or put micromamba on PATH to get it from conda-forge."
  exit 1
}

install_linter() {
  [ "$(cat "$tools/lint/version" 2>/dev/null)" = "$lint_version" ] && return
  say "Installing golangci-lint $lint_version in $tools"
  from_conda "$tools/lint" "golangci-lint=$lint_version" ||
    GOBIN="$tools/lint/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
  echo "$lint_version" >"$tools/lint/version"
}

# Only these programs go on PATH, and not the Python that comes with them.
install_language_tools() {
  local prefix="$tools/languages" versions="$delve_version $ruff_version $mypy_version"
  [ "$(cat "$tools/bin/versions" 2>/dev/null)" = "$versions" ] && return
  say "Installing delve, ruff and mypy in $tools"
  mkdir -p "$tools/bin"
  if from_conda "$prefix" "delve=$delve_version" "ruff=$ruff_version" "mypy=$mypy_version"; then
    ln -sf "$prefix"/bin/{dlv,ruff,mypy} "$tools/bin"
  else
    GOBIN="$tools/bin" go install "github.com/go-delve/delve/cmd/dlv@v$delve_version"
    [ "$(ruff --version 2>/dev/null)" = "ruff $ruff_version" ] ||
      RUFF_UNMANAGED_INSTALL="$tools/bin" from_makers ruff "https://astral.sh/ruff/$ruff_version/install.sh"
    need "mypy" mypy python3-mypy mypy has mypy
    install_missing
  fi
  echo "$versions" >"$tools/bin/versions"
}

# The tracer records execution only from Python 3.12 on. Its tests also need the usual web servers and clients.
install_traced_python() {
  local link="$tools/bin/python-traced" libraries='import debugpy, requests, httpx, uvicorn, gunicorn' recent='import sys; sys.monitoring'
  "$link" -c "$libraries; $recent" 2>/dev/null && return
  has micromamba >/dev/null && say "Installing Python 3.12 with its HTTP libraries in $tools"
  if from_conda "$tools/python" "${python_packages[@]}"; then
    ln -sf "$tools/python/bin/python3" "$link"
    return
  fi
  need "Python's HTTP libraries" "python3-requests python3-httpx python3-uvicorn python3-gunicorn" \
    "python3-requests python3-httpx python3-uvicorn python3-gunicorn" "python-requests python-httpx uvicorn gunicorn" /usr/bin/python3 -c "$libraries"
  install_missing
  ln -sf /usr/bin/python3 "$link"
  "$link" -c "$recent" 2>/dev/null ||
    say "The system's Python is older than 3.12, so the tests cover its hops but not its execution. With micromamba on PATH they cover both."
}

install_sdk() {
  local major=${1%%.*}
  local prefix="$tools/dotnet$major"
  compgen -G "$DOTNET_ROOT/sdk/$major.*" >/dev/null || [ -d "$prefix/lib/dotnet/sdk/$1" ] && return
  say "Installing .NET SDK $1 in $tools, to test the debugger on it"
  from_conda "$prefix" "dotnet=$1" ||
    from_makers ".NET SDK $1" https://dot.net/v1/dotnet-install.sh --version "$1" --install-dir "$prefix/lib/dotnet" --no-path
}

install_newest_sdk() {
  local prefix="$tools/newest-sdk"
  [ -d "$prefix/lib/dotnet/sdk/$newest_sdk" ] && return
  say "Installing .NET SDK $newest_sdk in $tools, to test hot reload on it"
  from_conda "$prefix" "dotnet-sdk=$newest_sdk" ||
    from_makers ".NET SDK $newest_sdk" https://dot.net/v1/dotnet-install.sh --version "$newest_sdk" --install-dir "$prefix/lib/dotnet" --no-path
}

install_windows_sdk() {
  local prefix="$tools/windows-sdk" archive="dotnet-sdk-$windows_sdk-win-x64.zip"
  [ -d "$prefix/dotnet/sdk/$windows_sdk" ] && return
  say "Installing .NET SDK $windows_sdk for Windows in $tools, to test the Windows build under Wine"
  if ! from_conda "$prefix" --platform win-64 --no-deps "dotnet-sdk=$windows_sdk" dotnet-{runtime,aspnetcore,desktop}="$windows_runtime"; then
    curl -fsSL --create-dirs -o "$prefix/$archive" "https://builds.dotnet.microsoft.com/dotnet/Sdk/$windows_sdk/$archive" || unreachable ".NET for Windows"
    /usr/bin/python3 -m zipfile -e "$prefix/$archive" "$prefix/dotnet"
  fi
  # These two make `dotnet test` hang under Wine 8: see docs/platforms.md.
  rm "$prefix/dotnet/sdk/$windows_sdk"/Extensions/Microsoft.{Diagnostics.NETCore.Client,TestPlatform.Extensions.BlameDataCollector}.dll
}

# The demo's services need these. Its tour under Wine is the only test that does. Go 1.26 cannot delete its own files under Wine 8.
install_windows_languages() {
  . scripts/env.sh
  local prefix="$tools/windows-languages" name
  local -A windows_languages=([go]="--no-deps go=1.22.12" [python]="python=3.13 debugpy" [node]="nodejs=20.20.0")
  for name in "${!windows_languages[@]}"; do
    [ ! -d "$prefix/$name/conda-meta" ] || continue
    say "Installing $name for Windows in $tools, to run the demo's services under Wine"
    # shellcheck disable=SC2086 # a list of packages
    from_conda "$prefix/$name" --platform win-64 ${windows_languages[$name]} ||
      { say "That needs micromamba on PATH, and conda-forge."; exit 1; }
  done
  rm -f "$prefix/python/DLLs/_wmi.pyd" # Python does without it, and it calls a function that Wine 8 lacks
}

case ${1:-} in
  build) for_building ;;
  test) for_testing ;;
  package) for_packaging "${@:2}" ;;
  windows) for_packaging windows; install_windows_languages ;;
  *) say "usage: $0 build|test|package|windows" && exit 2 ;;
esac
