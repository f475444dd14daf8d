{{- if .Values.service.enabled }}
{{- $name := include "holdup.fullname" . }}
{{- $service := list . "service" }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "holdup.metadata" $service | nindent 2 }}
data:
  holdup.yaml: |
    {{- include "holdup.policy" . | nindent 4 }}
{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "holdup.metadata" $service | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: {{ toJson .Values.persistence.accessModes }}
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "holdup.metadata" $service | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "holdup.selector" $service | nindent 4 }}
  ports:
    - { name: http, port: {{ int .Values.service.port }}, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "holdup.metadata" $service | nindent 2 }}
spec:
  # Only one process can have the data folder.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "holdup.selector" $service | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "holdup.selector" $service | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/policy" (include "holdup.policy" . | sha256sum)) (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "holdup.pod" $service | nindent 6 }}
      containers:
        - name: holdup
          {{- include "holdup.container" . | nindent 10 }}
          args: [serve, --host, 0.0.0.0, --data, /data, --config, /etc/holdup/holdup.yaml]
          envFrom:
            - secretRef:
                name: {{ quote .Values.existingSecret }}
          env:
            {{- if .Values.agent.enabled }}
            # The cluster's own key, which signs for no other.
            - name: HOLDUP_INGEST_KEY_{{ include "holdup.cluster" . | upper | replace "-" "_" }}
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.existingSecret }}, key: token }
            {{- end }}
            {{- with include "holdup.publicUrl" . }}
            - name: HOLDUP_PUBLIC_URL
              value: {{ quote . }}
            {{- end }}
            - name: HOME
              value: /tmp
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8787 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: policy, mountPath: /etc/holdup }
            - { name: tmp, mountPath: /tmp }
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: policy
          configMap:
            name: {{ $name }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
