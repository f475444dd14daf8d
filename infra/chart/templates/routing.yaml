{{- if and .Values.service.enabled .Values.ingress.enabled }}
{{- $host := required "ingress.host is not set." .Values.ingress.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "holdup.metadata" (list . "service") | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "holdup.fullname" . }}
                port: { name: http }
{{- end }}
{{- if and .Values.service.enabled .Values.httpRoute.enabled }}
{{- if not .Values.httpRoute.parentRefs }}{{ fail "httpRoute.parentRefs is empty. It names the Gateway." }}{{ end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "holdup.metadata" (list . "service") | nindent 2 }}
  {{- with .Values.httpRoute.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- pick .Values.httpRoute "parentRefs" "hostnames" | toYaml | nindent 2 }}
  rules:
    - backendRefs:
        - { name: {{ include "holdup.fullname" . }}, port: {{ int .Values.service.port }} }
{{- end }}
