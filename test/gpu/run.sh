#!/usr/bin/env bash
# Runs the packed programs. Bring the results back and judge them with: CUSAN_RESULTS=FOLDER npm run test:gpu
# CUSAN_REPEAT runs each program that many times, JOBS that many at once, and each for at most TIMEOUT seconds.
set -eu
here=$(dirname "$(readlink -f "$0")")
results=$(realpath -m "${1:?usage: run.sh NEW-RESULTS-FOLDER}")
mkdir "$results"
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export CUSAN_OBSERVER=${CUSAN_OBSERVER-$here/lib/libCusanObserver.so}
export OMPI_MCA_opal_cuda_support=1
if [[ -d $here/mpi ]]; then
  export OPAL_PREFIX=$here/mpi PATH=$here/mpi/bin:$PATH LD_LIBRARY_PATH=$here/mpi/lib:$LD_LIBRARY_PATH
fi

# run_case NAME VARIANT [LAUNCHER...]
run_case() {
  local folder="$results/$run/$1.$2" status=0 scratch
  mkdir -p "$folder"
  # Two mpirun that start at once may collide in a shared temporary folder.
  scratch=$(mktemp -d)
  TMPDIR=$scratch VARIANT=$2 CUSAN_RECORDS=$folder \
    timeout -k 5 "${TIMEOUT:-60}" "${@:3}" "$here/bin/$1" >"$folder/output" 2>&1 </dev/null || status=$?
  rm -rf "$scratch"
  echo "$status" >"$folder/status"
  echo "run $run, $1 $2: status $status, $(cat "$folder"/*.jsonl | grep -c '^{"type":"report"') reports"
}

# Starting CUDA takes most of each run, so a few run at once.
for run in $(seq "${CUSAN_REPEAT:-1}"); do
  while IFS= read -r line; do
    while (($(jobs -rp | wc -l) >= ${JOBS:-4})); do wait -n || true; done
    eval "$line" &
  done <"$here/cases.sh"
done
wait
