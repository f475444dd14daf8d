{{- if .Values.agent.enabled }}
{{- $name := include "holdup.fullname" . }}
{{- $agent := list . "agent" }}
{{- $group := "notification.toolkit.fluxcd.io" }}
# The agent keeps this Provider's Alerts.
apiVersion: {{ $group }}/{{ .Capabilities.APIVersions.Has (printf "%s/v1/Provider" $group) | ternary "v1" "v1beta3" }}
kind: Provider
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "holdup.labels" $agent | nindent 4 }}
spec:
  type: generic-hmac
  address: {{ printf "%s/v1/clusters/%s/events" (include "holdup.url" .) (include "holdup.cluster" .) | quote }}
  secretRef:
    name: {{ quote .Values.existingSecret }}
  {{- with .Values.agent.provider }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "holdup.metadata" $agent | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "holdup.metadata" $agent | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "holdup.selector" $agent | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "holdup.selector" $agent | fromYaml) (.Values.agent.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.agent.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}-agent
      {{- include "holdup.pod" $agent | nindent 6 }}
      containers:
        - name: agent
          {{- include "holdup.container" . | nindent 10 }}
          args: [agent]
          env:
            - name: HOLDUP_URL
              value: {{ include "holdup.url" . | quote }}
            - name: HOLDUP_CLUSTER
              value: {{ include "holdup.cluster" . | quote }}
            - name: HOLDUP_PROVIDER
              value: {{ .Release.Namespace }}/{{ $name }}
            {{- with .Values.agent.logs }}
            - name: HOLDUP_LOGS
              value: {{ kindIs "slice" . | ternary (join "," .) "*" | quote }}
            {{- end }}
            - name: HOLDUP_HEALTH_PORT
              value: "8080"
            - name: HOLDUP_INGEST_KEY
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.existingSecret }}, key: token }
            {{- with .Values.agent.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            {{- toYaml .Values.agent.resources | nindent 12 }}
          {{- with .Values.agent.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with .Values.agent.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
