apiVersion: batch/v1
kind: CronJob
metadata:
  name: reaper
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid # two sweeps at once could post a notice twice
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 7 # a week of reports, in the Pods' logs
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      backoffLimit: 1
      # Room for both tries to reach --timeout, at which the reaper stops and reports.
      activeDeadlineSeconds: 7200
      podReplacementPolicy: Failed # a new Pod waits until the last has ended
      podFailurePolicy:
        rules:
          # Bad usage, policy or credentials: a second try would end the same way.
          - action: FailJob
            onExitCodes: {containerName: reaper, operator: In, values: [2]}
          # A drained node does not use up the retry.
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          # A Service named reaper would set REAPER_* variables, which are read as flags.
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: reaper
              image: reaper
              args: [run, --policy=/etc/reaper/policy/policy.yaml, --timeout=50m]
              env:
                - name: REAPER_DRY_RUN
                  value: "true" # "false" lets it write, here and in every overlay
                - name: REAPER_TOKEN_FILE
                  value: /etc/reaper/credentials/token
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {cpu: "1", memory: 1Gi}
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: policy, mountPath: /etc/reaper/policy, readOnly: true}
                - {name: credentials, mountPath: /etc/reaper/credentials, readOnly: true}
          volumes:
            - name: policy
              configMap: {name: reaper-policy}
            - name: credentials
              secret: {secretName: reaper-token, defaultMode: 0440}
