#!/usr/bin/env bash
set -euo pipefail
scripts=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source-path=SCRIPTDIR
source "$scripts/common.sh"

usage() {
  cat <<'END'
Usage: soak.sh [--short]

Sends 20 files of 10 MB with send_file and recv_file over the default link of netns_setup.sh, then
one at each of 0, 1, 5, 10 and 20% loss, then one over each of seven narrow links, and compares
SHA-256 sums. --short sends 3 files of 2 MB, one at 20%, and smaller ones over the narrow links.
Exits with 0 if every file arrived intact, and 77 where no link can be made.
END
}

transfers=20
megabytes=10
losses=(0 1 5 10 20)
narrow_seconds=45 # Longer than the programs' timeout.

# The rate out in bits a second, and the rest of the link.
narrow_links=(
  "9600 --queue 2000"
  "64000 --queue 2000"
  "256000"
  "10000000"
  "10000000 --mtu 576"
  "10000000 --back-rate 100k"
  "2000000 --shared --loss 5"
)
case "$*" in
"") ;;
--short) transfers=3 megabytes=2 losses=(20) narrow_seconds=8 ;;
-h | --help) usage && exit ;;
*) fail "unknown arguments: $* (see --help)" 2 ;;
esac

require_namespaces
require_program send_file
require_program recv_file

link=taut-soak-$$
work=$(mktemp -d)

clean_up() {
  for job in $(jobs -p); do
    kill "$job" 2>/dev/null || true
  done
  wait
  "$scripts/netns_setup.sh" down --name "$link"
  for number in "${!narrow_links[@]}"; do
    "$scripts/netns_setup.sh" down --name "$link-$number"
  done
  rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM HUP

remake_link() {
  "$scripts/netns_setup.sh" down --name "$link"
  "$scripts/netns_setup.sh" up --name "$link" "$@" >"$work/link"
}

# Sends a fresh random file of $3 bytes over the link $2, and prints a line under the label $1.
transfer() {
  local link=$2 work=$work/files-$2
  mkdir -p "$work"
  head -c "$3" /dev/urandom >"$work/sent"
  rm -f "$work/received"
  local began receiver sender sent_sum problem=
  began=$(date +%s%3N)
  ip netns exec "$link-b" timeout 120 "$bin/recv_file" --bind 10.77.2.1:7001 \
    --peer 10.77.1.1:7000 --allow-plaintext --out "$work/received" >"$work/receiver.log" 2>&1 &
  receiver=$!
  ip netns exec "$link-a" timeout 120 "$bin/send_file" --bind 10.77.1.1:7000 \
    --peer 10.77.2.1:7001 --allow-plaintext --in "$work/sent" >"$work/sender.log" 2>&1 &
  sender=$!
  wait "$sender" || problem="send_file exited with $?; "
  wait "$receiver" || problem+="recv_file exited with $?; "
  local elapsed=$(($(date +%s%3N) - began))

  sent_sum=$(sha256sum <"$work/sent")
  if [[ ! -e $work/received || $(sha256sum <"$work/received") != "$sent_sum" ]]; then
    problem+="the received file is missing or differs"
  fi
  if [[ -n $problem ]]; then
    echo "$1: FAILED: $problem"
    cat "$work/sender.log" "$work/receiver.log"
    return 1
  fi
  printf '%s: %d kB in %d.%02d s, %d kbit/s, SHA-256 identical (%.12s)\n' "$1" $(($3 / 1000)) \
    $((elapsed / 1000)) $((elapsed % 1000 / 10)) $(($3 * 8 / elapsed)) "$sent_sum"
}

remake_link
tail -n +2 "$work/link"
intact=0
for ((number = 1; number <= transfers; ++number)); do
  if transfer "transfer $number of $transfers" "$link" "${megabytes}000000"; then
    intact=$((intact + 1))
  fi
done

swept=0
for loss in "${losses[@]}"; do
  remake_link --loss "$loss"
  if transfer "$loss% loss" "$link" "${megabytes}000000"; then
    swept=$((swept + 1))
  fi
done

# Narrow links take little CPU time, so they run side by side.
for number in "${!narrow_links[@]}"; do
  read -ra options <<<"${narrow_links[number]}"
  [[ ${options[*]} == *--loss* ]] || options+=(--loss 0)
  "$scripts/netns_setup.sh" up --name "$link-$number" --delay 20 --jitter 0 --reorder 0 --dup 0 \
    --rate "${options[@]}" >/dev/null
done
narrow_transfers=()
for number in "${!narrow_links[@]}"; do
  bits=${narrow_links[number]%% *}
  transfer "--rate ${narrow_links[number]}" "$link-$number" $((bits * narrow_seconds / 8)) &
  narrow_transfers+=($!)
done
narrow=0
for job in "${narrow_transfers[@]}"; do
  if wait "$job"; then
    narrow=$((narrow + 1))
  fi
done

echo "soak: $intact of $transfers intact; sweep: $swept of ${#losses[@]} intact;" \
  "narrow links: $narrow of ${#narrow_links[@]} intact"
((intact == transfers && swept == ${#losses[@]} && narrow == ${#narrow_links[@]}))
