# Prometheus rules for mirrorpath: see docs/metrics.md.
# The links lead to a port-forward. For a shared dashboard, put its address in their place, as the chart does.
groups:
  - name: mirrorpath
    rules:
      # One alert for each kind of fault on a Link, however many mirrors it affects and however many replicas report it.
      - alert: MirrorpathTrafficBroken
        expr: max by (cluster, link, code) (mirrorpath_finding_mirrors{severity="error", acknowledged="false"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Cross-cluster traffic is broken in {{ $labels.cluster }}{{ with $labels.link }}, on Link {{ . }}{{ end }}: {{ $labels.code }}"
          description: "Mirrors affected: {{ $value }}. The dashboard has the failing edge, the evidence and a fix."
          dashboard_url: "http://127.0.0.1:8484/finding?cluster={{ $labels.cluster | urlquery }}&link={{ $labels.link | urlquery }}&code={{ $labels.code | urlquery }}"

      - alert: MirrorpathTrafficAtRisk
        expr: max by (cluster, link, code) (mirrorpath_finding_mirrors{severity="warning", acknowledged="false"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Cross-cluster traffic is at risk in {{ $labels.cluster }}{{ with $labels.link }}, on Link {{ . }}{{ end }}: {{ $labels.code }}"
          description: "Mirrors affected: {{ $value }}. The dashboard has the evidence and a fix."
          dashboard_url: "http://127.0.0.1:8484/finding?cluster={{ $labels.cluster | urlquery }}&link={{ $labels.link | urlquery }}&code={{ $labels.code | urlquery }}"

      - alert: MirrorpathDataStale
        expr: max by (cluster) (mirrorpath_data_age_seconds) > 120
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "What mirrorpath knows of {{ $labels.cluster }} is {{ $value | humanizeDuration }} old"
          description: A new fault there would not be seen. The dashboard says why the connection was lost.
          dashboard_url: http://127.0.0.1:8484/

      - alert: MirrorpathClusterUnread
        expr: max by (cluster) (mirrorpath_cluster_state{state=~"loading|unreachable|unauthorized|forbidden"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "mirrorpath cannot read {{ $labels.cluster }}"
          description: A fault there would not be seen. The dashboard has the cause and the next step.
          dashboard_url: http://127.0.0.1:8484/

      # The first part tells apart several installations, and the second holds when none has been seen for a day.
      - alert: MirrorpathDown
        expr: |-
          (
            group by (job, namespace) (last_over_time(mirrorpath_build_info[1d]))
            unless group by (job, namespace) (mirrorpath_build_info)
          )
          or on () absent(mirrorpath_build_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Prometheus gets no metrics from mirrorpath
          description: None of its other alerts can fire. Check that it runs, and that the scrape has the right token.
          dashboard_url: http://127.0.0.1:8484/
