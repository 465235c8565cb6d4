# Copy to .github/workflows/. The runners have a GPU, the CUDA toolkit, CMake and raceboard.
name: Sanitize

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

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
      # A fork's pull request gets no secrets. It is then judged with no board, by the repository's own rules.
      RACEBOARD_URL: ${{ secrets.RACEBOARD_TOKEN && vars.RACEBOARD_URL || '' }}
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
        # With exec, a cancellation reaches the agent and not only the shell. The runner empties RUNNER_TEMP for
        # each job, so no later job sends, under its own token, what a fork has left in the spool.
        run: >-
          exec raceboard run --ctest build --tool memcheck,racecheck --shard "$SHARD" --timeout-factor 20
          --spool "$RUNNER_TEMP/raceboard-spool"
      - name: Send what is left
        id: send
        if: always() && env.RACEBOARD_URL != ''
        env:
          RACEBOARD_TOKEN: ${{ secrets.RACEBOARD_TOKEN }}
        run: raceboard upload --spool "$RUNNER_TEMP/raceboard-spool"
      - name: Keep what could not be sent
        if: always() && steps.send.outcome == 'failure'
        uses: actions/upload-artifact@v4
        with:
          name: raceboard-spool-${{ matrix.shard }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/raceboard-spool
