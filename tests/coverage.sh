#!/usr/bin/env bash
# Prints the tests' line coverage of each file in core/src, and fails if the total is under 95%.
# build/coverage/lines.txt then shows how often each line ran.
set -euo pipefail
cd "$(dirname "$0")/.."

least_percent=95
suites=(wire sim session membership messaging fuzz)
build=build/coverage

if (($# > 0)); then
  echo "usage: tests/coverage.sh (it takes no arguments)" >&2
  exit 2
fi

# shellcheck source=fuzz/clang.sh
source fuzz/clang.sh

# The profile's format changes between releases, so the tools must be the compiler's own.
llvm_tool() {
  command -v "$("$(find_clang)" -print-prog-name="$1")" ||
    { echo "$1 is needed, of the same release as Clang (on Debian: llvm-19)" >&2 && return 1; }
}

profdata=$(llvm_tool llvm-profdata)
cov=$(llvm_tool llvm-cov)
build_preset coverage "${suites[@]/%/_tests}"

rm -rf "$build/profiles"
objects=()
for suite in "${suites[@]}"; do
  LLVM_PROFILE_FILE=$build/profiles/%p.profraw "$build/bin/${suite}_tests" --gtest_brief=1
  objects+=(-object "$build/bin/${suite}_tests")
done
"$profdata" merge -o "$build/merged.profdata" "$build"/profiles/*.profraw

measured=("${objects[@]}" -instr-profile "$build/merged.profdata" -sources core/src)
"$cov" show "${measured[@]}" >"$build/lines.txt"

# The report's columns 8 and 9 are a file's lines and its missed lines.
"$cov" report "${measured[@]}" | awk -v least="$least_percent" '
  BEGIN { printf "%-36s %6s %7s %8s\n", "file", "lines", "missed", "covered" }
  $8 ~ /^[1-9][0-9]*$/ {
    percent = 100 * ($8 - $9) / $8
    printf "%-36s %6d %7d %7.2f%%\n", $1, $8, $9, percent
    if ($1 == "TOTAL") total = percent
  }
  END {
    if (total < least) {
      print "line coverage is under " least "%"
      exit 1
    }
  }'
