# shellcheck shell=bash
# Shared by the scripts in this folder.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin=${TAUT_BIN:-$repository/build/release/bin}

fail() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit "${2:-1}"
}

# Exits with 77, which test runners read as "skipped", where no link can be made.
require_namespaces() {
  ((EUID == 0)) || fail "needs root, to make network namespaces and devices: run it with sudo" 77
  command -v ip >/dev/null || fail "needs ip, from iproute2" 77
  unshare --net true 2>/dev/null ||
    fail "cannot make a network namespace: a container needs CAP_SYS_ADMIN and CAP_NET_ADMIN" 77
}

require_program() {
  [[ -x $bin/$1 ]] ||
    fail "no $1 in $bin: run 'cmake --preset release && cmake --build --preset release', or set TAUT_BIN"
}
