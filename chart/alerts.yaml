# Prometheus rules for mirrorpath: see docs/metrics.md.
# The links lead to a port-forward. For a shared dashboard, put its address in their place, as the chart does.
# `at` is the time, so that a link leads to its own incident although another has followed.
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
          dashboard_url: "http://127.0.0.1:8484/finding?cluster={{ $labels.cluster | urlquery }}&link={{ $labels.link | urlquery }}&code={{ $labels.code | urlquery }}&at={{ query `vector(time())` | first | value | printf `%.0f` }}"

      # A fault that flaps, or whose code keeps changing, never lasts two minutes. So this adds up the time, over 60
      # steps of 10 s, and the calls.
      - alert: MirrorpathLinkFailing
        expr: |-
          sum_over_time((
            max by (cluster, link) (mirrorpath_link_status{lane="traffic", status=~"failing|degraded"})
            unless on (cluster, link) mirrorpath_link_acknowledged == 1
          )[10m:10s]) / 60 > 0.2
          or
          (
            sum_over_time((
              max by (cluster, link) (mirrorpath_calls_per_second{link!="", result="failed"})
              unless on (cluster, link) mirrorpath_link_acknowledged == 1
            )[10m:10s]) * 10 >= 100
          )
          / (
            sum_over_time((
              max by (cluster, link) (sum without (result) (mirrorpath_calls_per_second))
            )[10m:10s]) * 10
          ) > 0.2
        for: 20s
        labels:
          severity: critical
        annotations:
          summary: "Cross-cluster traffic keeps failing in {{ $labels.cluster }}, on Link {{ $labels.link }}"
          description: "In the last 10 minutes, {{ $value | humanizePercentage }} of the time or of the calls had failures. The incident has each cause and what changed."
          dashboard_url: "http://127.0.0.1:8484/finding?cluster={{ $labels.cluster | urlquery }}&link={{ $labels.link | urlquery }}&at={{ query `vector(time())` | first | value | printf `%.0f` }}"

      - alert: MirrorpathTrafficAtRisk
        expr: max by (cluster, link, code) (mirrorpath_finding_mirrors{severity="warning", acknowledged="false"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Cross-cluster traffic is at risk in {{ $labels.cluster }}{{ with $labels.link }}, on Link {{ . }}{{ end }}: {{ $labels.code }}"
          description: "Mirrors affected: {{ $value }}. The dashboard has the evidence and a fix."
          dashboard_url: "http://127.0.0.1:8484/finding?cluster={{ $labels.cluster | urlquery }}&link={{ $labels.link | urlquery }}&code={{ $labels.code | urlquery }}&at={{ query `vector(time())` | first | value | printf `%.0f` }}"

      # An issuer that is renewed automatically can always be days from its end, so it counts only once that is overdue.
      - alert: MirrorpathCertificateExpiring
        expr: |-
          min by (cluster, certificate) (mirrorpath_certificate_expiry_timestamp_seconds) - time() < 30 * 86400
          unless on (cluster, certificate) mirrorpath_certificate_renewal_due_timestamp_seconds > time()
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Linkerd's {{ $labels.certificate }} certificate in {{ $labels.cluster }} {{ if gt $value 0.0 }}expires in {{ $value | humanizeDuration }}{{ else }}has expired{{ end }}"
          description: Once the certificate expires, every call between the clusters fails. The dashboard has the steps to rotate it.
          dashboard_url: "http://127.0.0.1:8484/finding?code=certificate-expired&at={{ query `vector(time())` | first | value | printf `%.0f` }}"

      # Only what worked in the last day counts as lost.
      - alert: MirrorpathMeasurementsLost
        expr: |-
          label_replace(
            max by (cluster, prober) (mirrorpath_prober_up) == 0
            and max by (cluster, prober) (max_over_time(mirrorpath_prober_up[1d])) == 1,
            "lost", "$1 probes", "prober", "(.*)"
          )
          or
          label_replace(
            max by (cluster) (mirrorpath_proxies{state="sampled"}) == 0
            and max by (cluster) (mirrorpath_proxies{state="all"}) > 0
            and max by (cluster) (max_over_time(mirrorpath_proxies{state="sampled"}[1d])) > 0,
            "lost", "traffic readings", "", ""
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "mirrorpath has lost its {{ $labels.lost }} in {{ $labels.cluster }}"
          description: Some faults cannot be detected without these measurements. A mirror's page says why they stopped.
          dashboard_url: "http://127.0.0.1:8484/?cluster={{ $labels.cluster | urlquery }}"

      - alert: MirrorpathDataStale
        expr: max by (cluster) (mirrorpath_data_age_seconds) > 120
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "mirrorpath's data from {{ $labels.cluster }} is stale: {{ $value | humanizeDuration }} old"
          description: New faults in that cluster cannot be detected. The dashboard says why the data is stale.
          dashboard_url: http://127.0.0.1:8484/

      - alert: MirrorpathClusterUnread
        expr: max by (cluster) (mirrorpath_cluster_state{state=~"loading|unreachable|unauthorized|forbidden"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "mirrorpath cannot read {{ $labels.cluster }}"
          description: Faults in that cluster cannot be detected. The dashboard has the cause and the next step.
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
          description: No other mirrorpath alert can fire. Check that mirrorpath is running, and that the scrape has the right token.
          dashboard_url: http://127.0.0.1:8484/
