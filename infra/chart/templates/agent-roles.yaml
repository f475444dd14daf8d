{{- /* A role and its binding, from a list of: the chart's context, a suffix for the name, a namespace or none, and the rules. */}}
{{- define "holdup.granted" }}
{{- $ := index . 0 }}
{{- $name := printf "%s-agent-%s%s" (include "holdup.fullname" $) $.Release.Namespace (index . 1) }}
{{- $metadata := dict "name" $name "labels" (include "holdup.labels" (list $ "agent") | fromYaml) }}
{{- $kind := "ClusterRole" }}
{{- with index . 2 }}{{ $kind = "Role" }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- index . 3 | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "holdup.fullname" $ }}-agent, namespace: {{ quote $.Release.Namespace }} }
{{- end }}

{{- if .Values.agent.enabled }}
{{- $rules := .Files.Get "files/agent-rules.yaml" | replace "OWN_NAME" (include "holdup.fullname" .) | fromYaml }}
{{- $logs := .Values.agent.logs }}
{{- $everywhere := $rules.everywhere }}
{{- range $everywhere }}{{ if .resourceNames }}{{ $_ := set . "resourceNames" (uniq .resourceNames) }}{{ end }}{{ end }}
{{- with .Values.agent.readGroups }}
{{- $everywhere = append $everywhere (merge (dict "apiGroups" .) $rules.checked) }}
{{- end }}
{{- if kindIs "slice" $logs }}
{{- range $logs }}
{{- include "holdup.granted" (list $ "-logs" . (list $rules.logs)) }}
{{- end }}
{{- else if $logs }}
{{- $everywhere = append $everywhere $rules.logs }}
{{- end }}
{{- include "holdup.granted" (list . "" "" $everywhere) }}
{{- include "holdup.granted" (list . "" .Release.Namespace (list $rules.ownAlerts)) }}
{{- end }}
