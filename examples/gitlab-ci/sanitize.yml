# Include it in .gitlab-ci.yml, with RACEBOARD_URL and RACEBOARD_TOKEN among the project's CI/CD variables.
# The runners have a GPU, the CUDA toolkit, CMake and raceboard.
sanitize:
  tags: [gpu]
  # Each job takes its shard from CI_NODE_INDEX and CI_NODE_TOTAL.
  parallel: 4
  timeout: 2h
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    # This job's own, so that it never sends what a fork's job has left on the runner.
    RACEBOARD_SPOOL: $CI_PROJECT_DIR/raceboard-spool/$CI_JOB_ID
  script:
    # A fork has no token. It is then judged with no board, by the repository's own rules.
    - if [ -z "${RACEBOARD_TOKEN:-}" ]; then unset RACEBOARD_URL; fi
    - cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_FLAGS=-lineinfo
    - cmake --build build --parallel "$(nproc)"
    - raceboard run --ctest build --tool memcheck,racecheck --timeout-factor 20 --export junit=raceboard.xml
    # Fails the job if the board did not get the result.
    - if [ -n "${RACEBOARD_TOKEN:-}" ]; then raceboard upload; fi
  artifacts:
    when: always
    # What could not be sent stays here, for `raceboard upload raceboard-spool`.
    paths: [raceboard-spool/$CI_JOB_ID]
    reports:
      junit: raceboard.xml
