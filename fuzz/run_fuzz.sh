#!/usr/bin/env bash
# Builds one fuzz target and runs it. docs/fuzzing.md says what each one checks.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(decode session node messaging repair secure identity scenario)
build=build/fuzz

# The longest input of each target, and how many inputs it gets in the short run.
declare -A longest=(
  [decode]=1500 [session]=1200 [node]=1200 [repair]=2000 [secure]=1500 [identity]=300 [scenario]=2500
  [messaging]=600
)
declare -A short_runs=(
  [decode]=50000 [session]=2500 [node]=1000 [repair]=3000 [secure]=10000 [identity]=1500 [scenario]=8000
  [messaging]=1500
)

usage() {
  echo "usage: fuzz/run_fuzz.sh TARGET SECONDS   fuzz one target"
  echo "       fuzz/run_fuzz.sh --short          a short, seeded run of every target"
  echo "targets: ${targets[*]}"
}

refuse() {
  echo "run_fuzz.sh: $1" >&2
  usage >&2
  exit 2
}

# shellcheck source=fuzz/clang.sh
source fuzz/clang.sh

# Fuzzes the target $1, keeping new inputs in the folder $2. The rest are libFuzzer's options.
fuzz() {
  local target=$1 corpus=$2
  local program=$build/bin/fuzz_$target work=$build/runs/$target
  shift 2
  rm -rf "$work/seeds" "$work/latest"
  mkdir -p "$corpus" "$work/latest" "$work/findings"
  "$program" --write-seeds "$work/seeds"
  if [[ $target == scenario ]]; then
    grep -o '"[A-Za-z]\+"' docs/scenario.schema.json | sort -u >"$work/dictionary"
    set -- "$@" -dict="$work/dictionary"
  fi
  if ! "$program" -max_len="${longest[$target]}" -timeout=60 -print_final_stats=1 \
    -artifact_prefix="$work/latest/" "$@" "$corpus" "$work/seeds"; then
    report_findings "$program" "$work"
    return 1
  fi
}

report_findings() {
  local program=$1 work=$2 input
  for input in "$work"/latest/*; do
    if [[ -f $input ]]; then
      mv "$input" "$work/findings/"
      echo "Found a fault. Replay it with:"
      printf '  %q %q\n' "$PWD/$program" "$PWD/$work/findings/${input##*/}"
    fi
  done >&2
}

# Starts from the seeds alone, with a fixed seed and a fixed number of inputs.
short_run() {
  local target log status=0
  build_preset fuzz "${targets[@]/#/fuzz_}"
  for target in "${targets[@]}"; do
    log=$build/$target.log
    rm -rf "$build/runs/$target/short"
    if fuzz "$target" "$build/runs/$target/short" \
      -seed=1 -runs="${short_runs[$target]}" -reload=0 2>"$log"; then
      printf '%-9s %s\n' "$target" "$(grep -o '^#[0-9]*.DONE.* ft: [0-9]*' "$log")"
    else
      grep -v '^#[0-9]' "$log" >&2
      status=1
    fi
  done
  return "$status"
}

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}

if [[ $* == -h || $* == --help ]]; then
  usage
elif [[ $* == --short ]]; then
  short_run
elif (($# != 2)); then
  refuse "expected a target and a number of seconds"
elif [[ -z $1 || -z ${longest[$1]:-} ]]; then
  refuse "no target is called ${1@Q}"
elif [[ ! $2 =~ ^0*([1-9][0-9]{0,8})$ ]]; then
  refuse "SECONDS must be a whole number from 1 to 999999999, not ${2@Q}"
else
  seconds=${BASH_REMATCH[1]}
  build_preset fuzz "fuzz_$1"
  fuzz "$1" "$build/runs/$1/corpus" -max_total_time="$seconds"
fi
