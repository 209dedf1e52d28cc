# shellcheck shell=bash
# Sourced by the scripts that need a build by Clang.

least_clang=17

# Prints the path of `$CXX` if it is a recent enough Clang, or else of one on PATH.
find_clang() {
  local name major
  for name in "${CXX:-}" clang++ $(compgen -c clang++- | sort -urV); do
    major=$(echo __clang_major__ | "$name" -E -P -x c++ - 2>/dev/null) || continue
    if [[ $major =~ ^[0-9]+$ ]] && ((major >= least_clang)); then
      command -v "$name"
      return
    fi
  done
  echo "Clang $least_clang or later is needed, with its runtime libraries. Set CXX to it, or on" \
    "Debian install clang-19, libclang-rt-19-dev and llvm-19." >&2
  return 1
}

# Configures the preset $1 and builds the targets that follow.
build_preset() {
  local preset=$1 clang
  shift
  clang=$(find_clang)
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  fi
  CXX=$clang cmake --preset "$preset" >/dev/null
  cmake --build "build/$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
