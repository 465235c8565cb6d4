#!/bin/bash
# Checks the tests of a CMake build in four jobs with two GPUs each. Build first, then from the checkout:
#
#   export RACEBOARD_URL=https://board.example.org RACEBOARD_TOKEN=...
#   sbatch --wait sanitize.sbatch build [OPTIONS OF raceboard run]
#
# Where the nodes cannot reach the board, run `raceboard upload` on the login node afterwards.
#
#SBATCH --job-name=raceboard
#SBATCH --array=0-3
#SBATCH --nodes=1
#SBATCH --gres=gpu:2
#SBATCH --time=02:00:00
#SBATCH --output=raceboard-%A-%a.log
set -euo pipefail

build=${1:?name the build directory}
shift

# The agent takes its shard from the array and its GPUs from Slurm. With exec, it is what the time limit signals.
exec raceboard run --ctest "$build" --share-list --timeout 30m --timeout-factor 20 \
  --export "junit=raceboard-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.xml" "$@"
