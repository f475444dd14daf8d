{{- if .Values.service.enabled }}
{{- $name := include "holdup.fullname" . }}
{{- $labels := include "holdup.labels" (list . "service") | fromYaml }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- merge dict .Values.serviceMonitor.labels $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "holdup.selector" (list . "service") | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # A series' `cluster` is the one that it is about, and not the one that Holdup runs in.
      honorLabels: true
      authorization:
        credentials: { name: {{ quote .Values.existingSecret }}, key: HOLDUP_TOKEN_PROMETHEUS }
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- if not .Values.serviceMonitor.enabled }}{{ fail "prometheusRule needs serviceMonitor.enabled, or it would say that Holdup is down." }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- merge dict .Values.prometheusRule.labels $labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/rules.yaml" | replace `job="holdup"` (printf `job=%q,namespace=%q` $name .Release.Namespace) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- merge dict .Values.grafanaDashboard.labels $labels | toYaml | nindent 4 }}
  {{- with .Values.grafanaDashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  holdup.json: {{ .Files.Get "files/dashboard.json" | fromJson | toJson | quote }}
{{- end }}
{{- end }}
