# shellcheck shell=bash
# Other scripts source this file. It installs system packages, or names exactly what to install.

say() { printf '%s\n' "$*" >&2; }

missing_names=() missing_packages=()
manager=
for candidate in apt-get dnf pacman; do
  if command -v "$candidate" >/dev/null; then manager=$candidate && break; fi
done

# need WHAT DEBIAN FEDORA ARCH CHECK... notes that the packages for WHAT must be installed, unless CHECK succeeds.
need() {
  local what=$1 packages words
  case $manager in dnf) packages=$3 ;; pacman) packages=$4 ;; *) packages=$2 ;; esac
  shift 4
  "$@" >/dev/null 2>&1 && return
  read -ra words <<<"$packages"
  missing_names+=("$what") missing_packages+=("${words[@]}")
}

has() { for program; do command -v "$program" || return 1; done; }
has_headers() { printf '#include <%s>\n' "$@" | cc -E - ; }
has_library() { [ -n "$(find /usr/lib /usr/lib64 -maxdepth 3 -name "$1" 2>/dev/null)" ]; }

install_missing() {
  [ ${#missing_packages[@]} -eq 0 ] && return
  local install sudo=()
  case $manager in
    apt-get) install=(env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends) ;;
    dnf) install=(dnf install -y) ;;
    pacman) install=(pacman -S --needed --noconfirm) ;;
    *) refuse "I know no package manager here. Debian calls the packages: ${missing_packages[*]}" ;;
  esac
  if [ "$(id -u)" -ne 0 ]; then
    has sudo >/dev/null || refuse "There is no sudo. As root, run: ${install[*]} ${missing_packages[*]}"
    sudo=(sudo)
  fi
  say "Installing system packages${sudo:+ with sudo}: ${missing_packages[*]}"
  if [ "$manager" = apt-get ]; then ${sudo[@]+"${sudo[@]}"} apt-get update -qq || say "The package lists could not be refreshed; trying with the old ones."; fi
  ${sudo[@]+"${sudo[@]}"} "${install[@]}" "${missing_packages[@]}" >/dev/null ||
    refuse "That failed. As root, run: ${install[*]} ${missing_packages[*]}"
  missing_names=() missing_packages=()
}

refuse() {
  say "These are missing:"
  printf '  - %s\n' "${missing_names[@]}" >&2
  say "$1"
  exit 1
}
