# Copy to .github/workflows/. The runners have a GPU, the CUDA toolkit, CMake and raceboard.
name: Sanitize

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  sanitize:
    runs-on: [self-hosted, linux]
    timeout-minutes: 120
    strategy:
      # A finding in one shard must not cancel the others.
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      RACEBOARD_URL: ${{ vars.RACEBOARD_URL }}
      # This repository's own, and outside what checkout cleans: what cannot be sent now waits for the next job.
      RACEBOARD_SPOOL: ${{ github.workspace }}/../raceboard-spool
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_FLAGS=-lineinfo
          cmake --build build --parallel "$(nproc)"
      - name: Check the tests
        env:
          RACEBOARD_TOKEN: ${{ secrets.RACEBOARD_TOKEN }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # With exec, a cancellation reaches the agent and not only the shell.
        run: exec raceboard run --ctest build --tool memcheck,racecheck --shard "$SHARD" --timeout-factor 20
      - name: Send what is left
        if: always()
        env:
          RACEBOARD_TOKEN: ${{ secrets.RACEBOARD_TOKEN }}
        run: raceboard upload
