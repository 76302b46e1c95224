apiVersion: batch/v1
kind: CronJob
metadata:
  name: reaper
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: reaper
              env:
                - name: REAPER_TOKEN_FILE
                  $patch: delete
                - name: REAPER_APP_ID
                  valueFrom:
                    secretKeyRef: {name: reaper-app, key: id}
                - name: REAPER_APP_KEY_FILE
                  value: /etc/reaper/credentials/key.pem
          volumes:
            - name: credentials
              secret: {secretName: reaper-app}
