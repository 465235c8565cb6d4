#!/usr/bin/env bash
# Runs the stream detector's benchmarks beside this script, and prints a line for each measurement.
# Usage: streams.sh [jacobi] [launches]. Judge the output with: CUSAN_RESULTS=FILE npm run bench -- streams
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD"

jacobi() {
  local problems=()
  for memory in pageable pinned; do problems+=("$memory" 512 3000 "$memory" 2048 1500 "$memory" 8192 200); done
  problems+=(snapshots 512 3000 snapshots 2048 1000 snapshots 8192 200)
  for _ in 1 2 3 4 5; do
    for build in plain cusan; do "./jacobi-$build" "${problems[@]}" | sed "s/^/jacobi $build /"; done
  done
  CUSAN_MIRROR=1 ./jacobi-cusan pageable 512 200 pageable 2048 20 pageable 8192 2 | sed "s/^/jacobi mirror /"
}

launches() {
  for run in "plain same" "cusan same" "cusan moving" "cusan pinned"; do
    "./launches-${run% *}" 1000000 "${run#* }" | sed "s/^/launches $run /"
  done
}

(($#)) || set -- jacobi launches
for part in "$@"; do
  case $part in
    jacobi | launches) "$part" ;;
    *) echo "streams.sh: there is no benchmark '$part'" >&2 && exit 2 ;;
  esac
done
