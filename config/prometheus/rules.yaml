# Each alert has a runbook in docs/monitoring.md, under its name.
#
# `and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)` keeps the
# series of the newest leader, since those of an old one can linger for minutes.
# `ALERTS{...} unless on () conseqa_leader_since_timestamp_seconds` keeps an alert
# firing while no replica leads, when nothing can show that it has been fixed.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: conseqa-operator
  namespace: conseqa-system
  labels:
    app.kubernetes.io/name: conseqa-operator
spec:
  groups:
  - name: conseqa-proofs
    rules:
    # The alert's own history keeps it firing once the proof is over an hour old. A waiver that ends counts as a loss.
    - alert: ConseqaProofLost
      expr: |
        max by (namespace, kind, name, requirement, property) (
          (
            conseqa_requirement{verdict!="Proven"}
              and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
              and on (namespace, kind, name, requirement) (
                max_over_time(conseqa_requirement{verdict="Proven"}[1h])
                  or max_over_time(ALERTS{alertname="ConseqaProofLost"}[1h])
                  or max_over_time(conseqa_waiver_end_timestamp_seconds[1h])
              )
              unless on (job, instance, namespace, kind, name, requirement) conseqa_waiver_end_timestamp_seconds
          ) or (
            ALERTS{alertname="ConseqaProofLost", alertstate="firing"}
              unless on () conseqa_leader_since_timestamp_seconds
          )
        )
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: A requirement that was Proven no longer is.
        # A requirement's name is free text, which a receiver could read as markup.
        description: >-
          {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has lost the proof of
          "{{ reReplaceAll "[^\\pL\\pN ._-]" "?" $labels.requirement }}" ({{ $labels.property }}).
          Run: conseqa-operator explain {{ toLower $labels.kind }}/{{ $labels.name }} -n {{ $labels.namespace }}
    - alert: ConseqaFactContradicted
      expr: |
        max by (namespace, kind, name) (
          (
            conseqa_fact{basis="Contradicted"}
              and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
              unless on (job, instance, namespace, kind, name) conseqa_resource_condition{type="Ready", status="True"}
          ) or (
            ALERTS{alertname="ConseqaFactContradicted", alertstate="firing"}
              unless on () conseqa_leader_since_timestamp_seconds
          )
        )
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: A real object contradicts a declared fact.
        description: >-
          {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} declares a fact that a real object denies.
          Run: conseqa-operator explain {{ toLower $labels.kind }}/{{ $labels.name }} -n {{ $labels.namespace }}
    - alert: ConseqaViolationObserved
      expr: |
        max by (namespace, kind, name) (
          (
            conseqa_observed{state="Violated"}
              and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
              unless on (job, instance, namespace, kind, name) conseqa_resource_condition{type="Ready", reason="Waived"}
          ) or (
            ALERTS{alertname="ConseqaViolationObserved", alertstate="firing"}
              unless on () conseqa_leader_since_timestamp_seconds
          )
        )
      labels:
        severity: critical
      annotations:
        summary: Spans show a declared fact to be false.
        description: >-
          {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} ran two invocations that deny a fact.
          Run: conseqa-operator explain {{ toLower $labels.kind }}/{{ $labels.name }} -n {{ $labels.namespace }}
    - alert: ConseqaNoData
      expr: |
        max by (namespace, kind, name) (
          (
            conseqa_observed{state="NoData"}
              and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
          ) or (
            ALERTS{alertname="ConseqaNoData", alertstate="firing"}
              unless on () conseqa_leader_since_timestamp_seconds
          )
        )
      for: 30m
      labels:
        severity: info
      annotations:
        summary: An observed boundary has no usable spans.
        description: >-
          {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has no data, so a violation would go unseen.
          Run: kubectl get observations -o wide -n {{ $labels.namespace }}
    - alert: ConseqaWaiverEnding
      expr: |
        max by (namespace, kind, name, requirement) (
          (
            conseqa_waiver_end_timestamp_seconds - time() <= 7 * 24 * 3600
              and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
          ) or (
            ALERTS{alertname="ConseqaWaiverEnding", alertstate="firing"}
              unless on () conseqa_leader_since_timestamp_seconds
          )
        )
      labels:
        severity: warning
      annotations:
        summary: A waiver ends within a week.
        description: >-
          {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} still has no proof of
          "{{ reReplaceAll "[^\\pL\\pN ._-]" "?" $labels.requirement }}", and will not be Ready once its waiver ends.
          Run: conseqa-operator explain {{ toLower $labels.kind }}/{{ $labels.name }} -n {{ $labels.namespace }}
  - name: conseqa-operator
    rules:
    - alert: ConseqaOperatorAbsent
      expr: absent(conseqa_leader_since_timestamp_seconds)
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: The operator is absent, or has no leader.
        description: No replica that Prometheus can scrape is leading, so a status that says Proven may be out of date.
    - alert: ConseqaWatchFailing
      expr: max by (kind) (conseqa_watch_failing_seconds) >= 30
      labels:
        severity: critical
      annotations:
        summary: The operator cannot watch one of its own kinds.
        description: A replica has not seen changes to {{ $labels.kind }} objects for 30 seconds or more, so a status that says Proven may be out of date.
    - alert: ConseqaOperatorBehind
      expr: |
        count(
          (
            conseqa_unverified_resources > 0
              or workqueue_depth{name="verifier"} > 0
              or rate(conseqa_status_writes_total{result="error"}[2m]) > 0
          ) and on (job, instance) topk(1, conseqa_leader_since_timestamp_seconds)
        )
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: The operator is behind.
        description: The leader has had work waiting or status writes failing for 10 minutes, so a status that says Proven may be out of date.
    # The webhook fails open, so nothing else shows this. The metric is 0 with no certificate.
    - alert: ConseqaWebhookCertificateInvalid
      expr: count(conseqa_webhook_certificate_expiry_timestamp_seconds <= time())
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: The admission webhook has no valid certificate.
        description: The API server cannot call a replica's webhook, so edits that cost a proof pass with no warning or denial.
