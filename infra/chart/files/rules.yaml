# Alerts on Holdup's own health. Outside the chart, this is a rule file for a Prometheus whose job is named holdup.
groups:
  - name: holdup
    rules:
      - alert: HoldupDown
        expr: absent(up{job="holdup"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Holdup does not answer, so a deploy that is held up may go untold.
          description: It is down, its store is damaged, or it refuses the token of Prometheus. Run `holdup doctor`.
      - alert: HoldupUnwell
        expr: holdup_well{job="holdup"} == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Holdup runs, but cannot do all of its work.
          description: "`holdup doctor` names the fault and its cure."
      - alert: HoldupDestinationFails
        expr: holdup_destination_failures{job="holdup"} > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Holdup's messages do not reach {{ $labels.destination }}.
          description: They are sent when it answers again. `holdup doctor` gives its last error.
      - alert: HoldupClusterFails
        expr: holdup_cluster_faults{job="holdup"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Holdup cannot follow the cluster {{ $labels.cluster }}.
          description: That cluster's store or its timed work fails. `holdup doctor` names the fault and its cure.
      - alert: HoldupRefusesInput
        expr: sum by (cluster, input, status) (increase(holdup_refused_events_total{job="holdup"}[15m])) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: Holdup keeps refusing the {{ $labels.input }} of {{ $labels.cluster }}, with status {{ $labels.status }}.
          description: Flux does not send a refused event again. Status 401 means a wrong key.
      - alert: HoldupHistoryBehind
        expr: holdup_history_backlog{job="holdup"} > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Holdup's history lacks {{ $value }} incidents.
          description: Messages still go out. `holdup doctor` gives the store's error.
