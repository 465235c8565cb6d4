#!/usr/bin/env bash
# Runs the kernel detector's benchmark beside this script: a line for each way and kernel, with its milliseconds.
# Usage: kernels.sh [WAY...]. Judge the output with: CUSAN_RESULTS=FILE npm run bench -- kernels
set -uo pipefail
cd "$(dirname "$(readlink -f "$0")")" || exit
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD" CUSAN_OBSERVER=${CUSAN_OBSERVER-$PWD/libCusanObserver.so}

# One process for each grid, so that each solve has its kernels' first launches.
solve() { for side in 1024 2048; do "$@" solve 4000 "$side" || return; done; }

# A way that left something unchecked, or raised an alarm, has not earned its time.
checked() {
  local records status=0
  records=$(mktemp -d)
  CUSAN_RECORDS=$records "$@" || status=$?
  if grep -hE '^\{"type":"(report|gap)"|"(kernelCheckFailures|droppedKernelRecords)":[1-9]' "$records"/*.jsonl |
    cut -c1-300 | sed 's/^/failed: /' | grep .; then status=1; fi
  grep -qs '"name":"kernels"' "$records"/*.jsonl || { echo "failed: the kernel detector did not start" && status=1; }
  rm -r "$records"
  return "$status"
}

measure() {
  case $1 in
    plain) ./kernels-plain first 9 1 ;;
    solve) solve ./kernels-plain ;;
    off | sample | exact) checked env "CUSAN_KERNELS=$1" ./kernels-cusan first 9 1 ;;
    auto) solve checked env CUSAN_KERNELS=auto ./kernels-cusan ;;
    nvcc) ./kernels-nvcc first 9 1 ;;
    unmodified) checked env CUSAN_KERNELS=exact "LD_PRELOAD=$PWD/libCusan.so" ./kernels-nvcc first 9 1 ;;
    memcheck) compute-sanitizer --tool memcheck ./kernels-nvcc first 9 1 ;;
    racecheck) compute-sanitizer --tool racecheck ./kernels-nvcc first 1 8 ;;
    *) echo "there is no such way" && return 2 ;;
  esac
}

# A host's speed can halve for seconds at a time, so the solves take turns.
(($#)) || set -- plain off sample exact solve auto solve auto solve auto solve auto solve auto \
  nvcc unmodified memcheck racecheck
status=0
for way in "$@"; do measure "$way" | sed -u "s/^/kernels $way /" || status=1; done
exit "$status"
