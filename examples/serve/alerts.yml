# Prometheus alert rules. Scrape /metrics as the job "headlock", with HEADLOCK_DASHBOARD_TOKEN as the bearer token.
groups:
  - name: headlock
    rules:
      - alert: HeadlockDown
        expr: up{job="headlock"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer. Green statuses stay as they are while no server runs."
      - alert: HeadlockStoreUnwritable
        expr: headlock_store_writable == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Nothing turns green or is merged. Check the ledger's disk or database.
      - alert: HeadlockGreenNotWithdrawn
        expr: increase(headlock_withdrawals_total{result="failed"}[2m]) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: A green status can be neither checked nor withdrawn. The log names the pull request.
      - alert: HeadlockRepositoryFailing
        expr: max by (repository) (headlock_repository_failing) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Sweeps of {{ $labels.repository }} fail. The dashboard says why."
      # Three periods of the default --sweep. Raise it with yours.
      - alert: HeadlockRepositoryUnread
        expr: time() - max by (repository) (headlock_repository_last_read_timestamp_seconds) > 1800
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.repository }} has not been read for 30 minutes."
      - alert: HeadlockWriterCredential
        expr: min by (host) (headlock_writer_credential_ok) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Nothing is merged on {{ $labels.host }}. Renew the writer's credential."
      - alert: HeadlockBacklog
        expr: max by (lane) (min_over_time(headlock_backlog[15m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.lane }} lane never empties. If it is merge, check that a writer runs."
