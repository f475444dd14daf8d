{{- define "holdup.name" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 52 | trimSuffix "-" }}
{{- end }}

{{/* Short enough to take a suffix, such as "-dashboard", within 63 characters. */}}
{{- define "holdup.fullname" -}}
{{- $name := include "holdup.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 52 | trimSuffix "-" }}
{{- end }}

{{/* The templates that take a list are given the chart's context and a component: "service" or "agent". */}}
{{- define "holdup.selector" -}}
{{- $ := first . -}}
app.kubernetes.io/name: {{ include "holdup.name" $ | quote }}
app.kubernetes.io/instance: {{ $.Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "holdup.labels" -}}
{{- $ := first . -}}
{{ include "holdup.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* An object's name, namespace and labels. */}}
{{- define "holdup.metadata" -}}
{{- $ := first . -}}
name: {{ include "holdup.fullname" $ }}{{ eq (last .) "agent" | ternary "-agent" "" }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "holdup.labels" . | nindent 2 }}
{{- end }}

{{/* What the two pods' specs share. */}}
{{- define "holdup.pod" -}}
{{- $ := first . }}
{{- $own := eq (last .) "agent" | ternary $.Values.agent $.Values }}
{{- $context := $.Values.podSecurityContext | default dict }}
{{- if $.Capabilities.APIVersions.Has "security.openshift.io/v1" }}{{ $context = omit $context "fsGroup" }}{{ end -}}
enableServiceLinks: false
securityContext:
  {{- toYaml $context | nindent 2 }}
{{- range $field, $value := pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName" | merge (pick $.Values "imagePullSecrets") }}
{{- with $value }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* What the two containers share. */}}
{{- define "holdup.container" -}}
{{- $image := .Values.image }}
{{- $repository := required "image.repository is not set. This chart comes from a checkout, so name the image that you built." $image.repository -}}
image: {{ $repository }}:{{ $image.tag | default .Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
{{- end }}

{{- define "holdup.cluster" -}}
{{- required "agent.cluster is not set. It is this cluster's name in Holdup, such as prod." .Values.agent.cluster }}
{{- end }}

{{/* The address that the agent and Flux send to. */}}
{{- define "holdup.url" -}}
{{- if not .Values.service.enabled }}
{{- required "agent.url is not set. Without the service, the agent needs the address of a Holdup elsewhere." .Values.agent.url | trimSuffix "/" }}
{{- else if .Values.agent.url }}
{{- fail "agent.url names a Holdup elsewhere, so set service.enabled to false." }}
{{- else -}}
http://{{ include "holdup.fullname" . }}.{{ .Release.Namespace }}.svc:{{ int .Values.service.port }}
{{- end }}
{{- end }}

{{- define "holdup.publicUrl" -}}
{{- $ingress := .Values.ingress }}
{{- $route := .Values.httpRoute }}
{{- if .Values.publicUrl }}
{{- .Values.publicUrl }}
{{- else if $ingress.enabled }}
{{- empty $ingress.tlsSecretName | ternary "http" "https" }}://{{ $ingress.host }}
{{- else if and $route.enabled $route.hostnames (not (first $route.hostnames | default "" | hasPrefix "*")) -}}
https://{{ first $route.hostnames }}
{{- end }}
{{- end }}

{{- define "holdup.policy" -}}
{{- $scraper := dict "tokens" (dict "prometheus" (dict "access" "read")) }}
{{- merge (deepCopy (.Values.policy | default dict)) (.Values.serviceMonitor.enabled | ternary $scraper dict) | toYaml }}
{{- end }}
