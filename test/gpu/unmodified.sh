#!/usr/bin/env bash
# Runs programs that were not rebuilt under CuSan, on a node with a GPU, g++, nvcc and Python. See CONTRIBUTING.md.
#
# Usage: unmodified.sh RESULTS GROUP...     Judge with: CUSAN_RESULTS=RESULTS npm run test:gpu (or: run bench -- streams)
#   nvcc, mpi         The labelled programs, built by nvcc. mpi needs a CUDA-aware Open MPI, on PATH or in CUSAN_MPI_HOME.
#   python, correct   The labelled Python programs, and the correct ones beside a plain run of each.
#   torch-sanitizer   The labelled Python programs under TORCH_CUDA_SANITIZER.
#   bench             All of training, jacobi, launches, and peers (the first two under other tools).
#   rebuilt           The benchmarks that clang built, unpacked from their archive in the folder REBUILT.
# CUSAN_PROGRAMS chooses programs by a regular expression. CUSAN_REPEAT runs each that many times, JOBS that many at
# once, and each for at most TIMEOUT seconds. Builds are kept in BUILD.
# shellcheck disable=SC2317 # in_pool calls the functions that it is given.
set -euo pipefail
root=$(realpath "$(dirname "$(readlink -f "$0")")/../..")
(($# >= 2)) || { sed -n '4,11s/^# //p' "$0" >&2 && exit 2; }
results=$(realpath -m "$1")
read -ra groups <<<"$(sed -E 's/\bbench\b/training jacobi launches peers/' <<<"${*:2}")"
programs=$root/test/programs
build=$(realpath -m "${BUILD:-$root/build/unmodified}")
jobs=${JOBS:-$(nproc)}
export CUDA_HOME=${CUDA_HOME:-$(realpath "$(nvcc --dryrun -x cu -E /dev/null 2>&1 | sed -n 's/^#. TOP=//p')")}
export PYTHONPATH=$programs/python:$programs/python/correct${PYTHONPATH:+:$PYTHONPATH}
export EXTENSION=$build/libextension.so
nvcc=("$CUDA_HOME/bin/nvcc" "-arch=${CUSAN_ARCH:-sm_90}" -std=c++17 --extended-lambda -g -lineinfo -w -I "$programs")
cusan=(env "LD_PRELOAD=$build/lib/libCusan.so" "CUSAN_OBSERVER=$build/lib/libCusanObserver.so")
mkdir -p "$results" "$build"

wanted() { [[ " ${groups[*]} " == *" $1 "* ]]; }
label() { sed -nE "s,^(//|#) $1: ,,p" "$2"; }
sources() { grep -lE '^(//|#) EXPECT: ' "$@" | xargs grep -L '^// ONLY: stand-in' | grep -E "${CUSAN_PROGRAMS:-}" || true; }
name_of() { sed -E 's/\.(cu|py)$//' <<<"${1#"$programs/"}"; }
variants() { [[ $(label EXPECT "$1") == none ]] && echo fixed || echo racy fixed; }

in_pool() {
  while (($(jobs -rp | wc -l) >= jobs)); do wait -n || true; done
  "$@" &
}

# compile SOURCE OUTPUT [FLAG...], with the label's flags as nvcc spells them. A failure shows in the program's cases.
compile() {
  [[ $2 -nt $1 ]] && return
  local flags=(-Xcompiler -O1) flag
  for flag in $(label FLAGS "$1"); do
    case $flag in
      -O?) flags+=(-Xcompiler "$flag") ;;
      -fgpu-rdc) flags+=(-rdc=true) ;;
      -D* | -lcuda) flags+=("$flag") ;;
    esac
  done
  mkdir -p "$(dirname "$2")"
  "${nvcc[@]}" "${flags[@]}" "$1" -o "$2" -ldl "${@:3}" || echo "nvcc cannot build $1"
}

# run_case FOLDER VARIANT COMMAND...
run_case() {
  local folder=$results/$1 status=0 start=$SECONDS scratch
  rm -rf "$folder" && mkdir -p "$folder"
  # Two mpirun, or two compilers of PyTorch, that start at once may collide in a shared temporary folder.
  scratch=$(mktemp -d)
  (TMPDIR=$scratch VARIANT=$2 CUSAN_RECORDS=$folder timeout -k 3 "${TIMEOUT:-$limit}" "${@:3}" || exit) \
    >"$folder/output" 2>&1 </dev/null || status=$?
  rm -rf "$scratch"
  echo "$status $((SECONDS - start))" >"$folder/status"
}

# run_variants FOLDER SOURCE COMMAND...
run_variants() {
  local launcher variant
  read -ra launcher <<<"$(label LAUNCHER "$2")"
  for variant in $(variants "$2"); do
    in_pool run_case "$1/$(name_of "$2").$variant" "$variant" "${launcher[@]}" "${@:3}"
  done
}

use_mpi() {
  if [[ ${CUSAN_MPI_HOME:-} ]]; then
    OPAL_PREFIX=$(realpath "$CUSAN_MPI_HOME")
    export OPAL_PREFIX PATH=$OPAL_PREFIX/bin:$PATH OMPI_CXX=g++
  fi
  mpi_flags=(-lmpi -DOMPI_SKIP_MPICXX)
  for folder in $(mpicxx --showme:incdirs); do mpi_flags+=(-I "$folder"); done
  for folder in $(mpicxx --showme:libdirs); do mpi_flags+=(-L "$folder" -Xlinker "-rpath=$folder"); done
  read -ra mpirun <<<"env OMPI_MCA_opal_cuda_support=1 $(grep -v '^#' "$root/test/native/harness/mpi.env" | xargs)"
  mpirun+=(mpirun --oversubscribe --bind-to none -n)
}

sources_of() {
  case $1 in
    nvcc) sources "$programs"/*/*.cu | grep -vE "^$programs/(kernels|mpi)/" || true ;;
    mpi) sources "$programs"/mpi/*.cu ;;
    python | torch-sanitizer) sources "$programs"/python/*.py ;;
    correct) sources "$programs"/python/correct/*.py ;;
    training | jacobi | launches | peers | rebuilt) ;;
    *) echo "unmodified.sh: there is no group '$1'" >&2 && exit 2 ;;
  esac
}

build_all() {
  local targets=(runtime observer) source
  if wanted mpi; then use_mpi && targets+=(mpi MPICXX=mpicxx); fi
  make -s -f "$root/native/preload.mk" -j "$jobs" "OUT=$build/lib" "CUDA_HOME=$CUDA_HOME" \
    "SANITIZER_HOME=${CUSAN_SANITIZER_HOME:-$CUDA_HOME/compute-sanitizer}" "${targets[@]}"
  if wanted python || wanted torch-sanitizer; then
    in_pool compile "$programs/python/extension.cu" "$EXTENSION" -shared -Xcompiler -fPIC
  fi
  for source in $(wanted nvcc && sources_of nvcc); do in_pool compile "$source" "$build/$(name_of "$source")"; done
  for source in $(wanted mpi && sources_of mpi); do
    in_pool compile "$source" "$build/$(name_of "$source")" "${mpi_flags[@]}"
  done
  if wanted jacobi || wanted peers; then in_pool compile "$root/test/bench/jacobi.cu" "$build/bench/jacobi"; fi
  if wanted launches; then in_pool compile "$root/test/bench/launches.cu" "$build/bench/launches"; fi
  wait
}

# start GROUP FOLDER
start() {
  local source name limit=60
  for source in $(sources_of "$1"); do
    name=$(name_of "$source")
    case $1 in
      nvcc) limit=30 run_variants "$2" "$source" "${cusan[@]}" "$build/$name" ;;
      mpi)
        limit=30 run_variants "$2" "$source" "${cusan[@]}" \
          "LD_PRELOAD=$build/lib/libCusan.so:$build/lib/libCusanMPIInterceptor.so" \
          "${mpirun[@]}" "$(label RANKS "$source")" "$build/$name"
        ;;
      python) run_variants "$2" "$source" "${cusan[@]}" python3 "$source" ;;
      torch-sanitizer) run_variants "$2" "$source" env TORCH_CUDA_SANITIZER=1 python3 "$source" ;;
      correct)
        limit=150 run_variants "$2" "$source" "${cusan[@]}" python3 "$source"
        limit=150 run_variants "$2/plain" "$source" python3 "$source"
        ;;
    esac
  done
}

# measure PROGRAM WAY COMMAND..., alone on the node. Its lines go to bench.txt.
measure() {
  local folder=bench/$1.$2.$((++measured))
  limit=150 run_case "$folder" fixed "${@:3}"
  sed "s/^/$1 $2 /" "$results/$folder/output" | tee -a "$results/bench.txt"
}

bench() {
  local training=(python3 "$root/test/bench/training.py") problems=() short=() memory
  for memory in pageable pinned snapshots; do
    problems+=("$memory" 512 3000 "$memory" 2048 1000 "$memory" 8192 200)
    short+=("$memory" 512 100 "$memory" 2048 20 "$memory" 8192 4)
  done
  case $1 in
    training)
      for _ in 1 2 3; do
        measure training plain "${training[@]}" 30
        measure training preloaded "${cusan[@]}" "${training[@]}" 30
      done
      ;;
    jacobi)
      for _ in 1 2 3 4 5; do
        measure jacobi nvcc "$build/bench/jacobi" "${problems[@]}"
        measure jacobi preloaded "${cusan[@]}" "$build/bench/jacobi" "${problems[@]}"
      done
      ;;
    launches)
      measure launches "nvcc same" "$build/bench/launches" 1000000 same
      for memory in same moving pinned; do
        measure launches "preloaded $memory" "${cusan[@]}" "$build/bench/launches" 1000000 "$memory"
      done
      ;;
    rebuilt)
      CUSAN_OBSERVER=$build/lib/libCusanObserver.so "${REBUILT:?}/streams.sh" | tee -a "$results/bench.txt"
      ;;
    peers)
      measure training torch-sanitizer env TORCH_CUDA_SANITIZER=1 "${training[@]}" 5
      measure training memcheck "$CUDA_HOME/bin/compute-sanitizer" --report-api-errors no "${training[@]}" 3
      measure jacobi memcheck "$CUDA_HOME/bin/compute-sanitizer" "$build/bench/jacobi" "${short[@]}"
      ;;
  esac
}

for group in "${groups[@]}"; do sources_of "$group" >/dev/null; done
build_all
echo "built at ${SECONDS}s"
folders=() measured=$(find "$results" -path '*/bench/*' -name status | wc -l)
for run in $(seq "${CUSAN_REPEAT:-1}"); do
  for group in "${groups[@]}"; do
    folders+=("$group-$run")
    start "$group" "$group-$run"
  done
done
wait
echo "ran at ${SECONDS}s"
status=0
python3 "$root/test/gpu/verdicts.py" "$results" "${folders[@]}" || status=$?
for _ in $(seq "${CUSAN_REPEAT:-1}"); do
  for group in "${groups[@]}"; do bench "$group"; done
done
python3 "$root/test/gpu/verdicts.py" "$results" bench || status=$?
exit "$status"
