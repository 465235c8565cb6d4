# Checks the tests of a CMake build in four pods with a GPU each. The image holds the build, ctest, compute-sanitizer
# and raceboard. Fill in the image, the board and the commit, then:
#
#   kubectl create secret generic raceboard --from-literal=token=...
#   kubectl create -f job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: raceboard-
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that fails does not stop the others. One that was evicted or incomplete is tried once more.
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      - action: FailIndex
        onExitCodes: { containerName: tests, operator: In, values: [1, 2] }
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # Time to stop the tests and upload what has finished.
      terminationGracePeriodSeconds: 60
      containers:
        - name: tests
          image: registry.example.org/solver-tests:latest
          workingDir: /src
          command: [bash, -c]
          args:
            # The spool goes with the pod, so a result that is left in it fails the shard.
            - |
              raceboard run --ctest build --timeout 30m --timeout-factor 20 --branch "$BRANCH" --commit "$COMMIT" &
              agent=$!
              trap 'kill "$agent"; wait "$agent"' TERM
              wait "$agent"
              status=$?
              raceboard upload || exit 3
              exit "$status"
          env:
            # The same as completions: Kubernetes gives a pod only its own index.
            - { name: RACEBOARD_SHARD_COUNT, value: "4" }
            # The board lists the node, not each pod's new host name.
            - name: RACEBOARD_NODE
              valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
            - name: RACEBOARD_TOKEN
              valueFrom: { secretKeyRef: { name: raceboard, key: token } }
            - { name: RACEBOARD_URL, value: "https://board.example.org" }
            - { name: RACEBOARD_PROJECT, value: solver }
            - { name: BRANCH, value: main }
            - { name: COMMIT, value: "" }
          resources:
            limits: { nvidia.com/gpu: 1 }
