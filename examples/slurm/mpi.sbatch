#!/bin/bash
# Checks one MPI program, with an agent for each rank:
#
#   sbatch --wait mpi.sbatch ./solver --grid 512
#
#SBATCH --job-name=raceboard-mpi
#SBATCH --ntasks=2
#SBATCH --gpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=raceboard-%j.log
set -euo pipefail

# The ranks are Slurm's children, so the agent goes inside srun. A launch can initialize MPI once: one srun for each tool.
status=0
for tool in memcheck racecheck; do
  srun --kill-on-bad-exit raceboard run --tool "$tool" --timeout 25m -- "$@" && continue
  # Findings (1) outrank an incomplete run (3).
  status=$((status == 1 ? 1 : $?))
done
exit "$status"
