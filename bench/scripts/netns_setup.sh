#!/usr/bin/env bash
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

usage() {
  cat <<'END'
Usage: netns_setup.sh up|status|down [--name NAME] [OPTIONS]

Joins the network namespaces NAME-a (10.77.1.1) and NAME-b (10.77.2.1) by a link that is impaired
in both directions. NAME is "taut" unless given. Options for up, with their defaults:

  --loss 5   --reorder 1   --dup 0.5      per cent
  --delay 30 --jitter 10   --fade 0       milliseconds; a fade is an outage of this mean length
  --backend auto                          netem where the kernel has it and it suits, else tun
  --seed 1                                for tun

These make the link narrow, and need tun. The way out is from a to b, and the way back is the same
unless it has options of its own: --back-rate, --back-queue, --back-change or --back-trace.

  --rate 10M                 IP bits a second, for all flows together
  --queue 100                its drop-tail queue, in milliseconds at the rate
  --change 20:2M,40:600k:50  new rates at these seconds after up, the last with a new queue
  --trace FILE               a capacity trace in Mahimahi's format, in place of a rate
  --mtu 576                  longer packets vanish, with no ICMP
  --hosts 6                  adds NAME-c (10.77.3.1) and so on, with such a link between each two
  --shared                   all hosts take turns on one half-duplex channel, with one queue
END
}

is_carrying() {
  local pid
  pid=$(cat "$state/pid" 2>/dev/null) || return 1
  # The id alone could by now be another program's.
  tr '\0' ' ' 2>/dev/null <"/proc/$pid/cmdline" | grep -qF "taut_bench link --name $name "
}

# Removes only what `up` recorded as its own.
remove_link() {
  if is_carrying; then
    kill "$(cat "$state/pid")"
  fi
  for side in {a..z}; do
    if [[ -e $state/made-$side && -e /run/netns/$name-$side ]]; then
      ip netns delete "$name-$side"
    fi
  done
  rm -rf "$state"
  rmdir "$all_states" 2>/dev/null || true
}

up() {
  require_program taut_bench
  mkdir -p "$all_states"
  mkdir "$state" 2>/dev/null || fail "link '$name' exists already: run down first"
  trap remove_link EXIT
  trap 'exit 130' INT TERM HUP

  local sides=({a..z})
  for side in "${sides[@]:0:hosts}"; do
    [[ ! -e /run/netns/$name-$side ]] ||
      fail "the namespace $name-$side belongs to something else: choose another --name"
    touch "$state/made-$side"
    ip netns add "$name-$side"
    ip -netns "$name-$side" link set lo up
  done

  touch "$state/log"
  setsid "$bin/taut_bench" link --name "$name" "${options[@]}" </dev/null >"$state/log" 2>&1 &
  local carrier=$!
  echo "$carrier" >"$state/pid"
  until grep -qx ready "$state/log"; do
    kill -0 "$carrier" 2>/dev/null || fail "$(cat "$state/log")"
    sleep 0.05
  done
  trap - EXIT
  status
}

status() {
  [[ -d $state ]] || fail "link '$name' is down" 3
  is_carrying || fail "link '$name' has stopped carrying packets: run down, then up"
  echo "link '$name' is up between $name-a (10.77.1.1) and $name-b (10.77.2.1)"
  grep -vx ready "$state/log"
}

action=${1:-}
name=taut
hosts=2
options=()
while (($# > 0)); do
  case $1 in
  -h | --help) usage && exit ;;
  --name=*) name=${1#*=} ;;
  --name) name=${2:-} && shift ;;
  --hosts=*) hosts=${1#*=} && options+=("$1") ;;
  --hosts) hosts=${2:-} && options+=("$1") ;;
  *) options+=("$1") ;;
  esac
  shift || true
done
options=("${options[@]:1}")

[[ $action =~ ^(up|status|down)$ ]] || fail "say up, status or down (see --help)" 2
[[ $name =~ ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$ ]] || fail "--name takes letters, digits, _ and -" 2
[[ $hosts =~ ^([2-9]|1[0-9]|2[0-6])$ ]] || fail "--hosts takes a number from 2 to 26" 2
[[ $action == up || ${#options[@]} == 0 ]] || fail "$action takes only --name" 2
all_states=/run/taut-link
state=$all_states/$name

[[ $action == status ]] || require_namespaces
case $action in
up) up ;;
status) status ;;
down) remove_link ;;
esac
