# Sourced by tools/run, tools/test and tools/lint. Everything that it prints goes to standard error.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
build=$root/build

program_packages=(g++ cmake ninja-build libeigen3-dev libsundials-dev libsuitesparse-dev libyaml-cpp-dev
  libcli11-dev libspdlog-dev nlohmann-json3-dev libasmjit-dev libsleef-dev)
test_packages=(libgtest-dev libgmock-dev ngspice graphviz chromium fonts-dejavu-core libopenmpi-dev openmpi-bin
  python3-jsonschema python3-yaml ccache)

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

# On Debian, installs those of the packages that are missing. Elsewhere `configure` lists them if it fails.
need_packages() {
  needed=("$@")
  is_debian || return 0
  local missing=() as_root=() package
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get update && apt-get install ${missing[*]}"
    return 1
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# Takes options for CMake.
configure() {
  local generator=()
  [[ -e $build/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@" && return
  echo "bondsim needs these packages, by their names on Debian: ${needed[*]}"
  return 1
} >&2 </dev/null

is_configured() { [[ -e $build/build.ninja || -e $build/Makefile ]]; }

processors() { getconf _NPROCESSORS_ONLN; }

# Takes a target. A model may be waiting on standard input, so the build does not get that.
compile() {
  cmake --build "$build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(processors)}"
} >&2 </dev/null
