# examples/ has the values for each of the three uses: the service and the agent together, and each alone.

image:
  # With its registry. The chart of a release names its own image; from a checkout, name the one that you built.
  repository: ""
  # The default is the chart's version.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The one Secret, which you make: the chart makes none, so no upgrade changes it.
# `token` is the key that this cluster signs with. Every other entry is a setting of the service, such as HOLDUP_API_TOKEN.
existingSecret: holdup

nameOverride: ""
fullnameOverride: ""

# The service takes the events, keeps the incidents and sends the messages.
service:
  enabled: true
  type: ClusterIP
  port: 8787
  annotations: {}

# What holdup.yaml would hold: timings, destinations, routes and so on.
policy: {}

# The base of links in messages. The default is the Ingress's address, or else https:// and the HTTPRoute's first host name.
publicUrl: ""

persistence:
  # Without a volume, each new pod forgets all incidents and posts the open ones again.
  enabled: true
  # The claim that the chart makes outlasts an uninstall.
  existingClaim: ""
  storageClass: ""
  accessModes: [ReadWriteOnce]
  size: 2Gi

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  # The Secret with the host's certificate. Where TLS ends elsewhere, give the https address as publicUrl.
  tlsSecretName: ""

httpRoute:
  enabled: false
  annotations: {}
  parentRefs: []
  hostnames: []

# It scrapes with a token that can only read, so the Secret needs HOLDUP_TOKEN_PROMETHEUS.
serviceMonitor:
  enabled: false
  interval: 60s
  labels: {}

# Alerts on Holdup's own health. They need the ServiceMonitor.
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

resources:
  requests: { cpu: 50m, memory: 384Mi }
  limits: { memory: 1Gi }
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# For both pods. They fit the restricted profile of Pod Security, and run as any user but root.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  # It makes the volume writable. It is left out on OpenShift, which picks the group itself.
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# The agent keeps an Alert for every namespace, and sends a snapshot each minute.
agent:
  enabled: true
  # This cluster's name in Holdup.
  cluster: ""
  # The address of a Holdup elsewhere, when service.enabled is false.
  url: ""
  # Whether it may read the logs of sick pods: false, true, or a list of namespaces that exist.
  logs: false
  # More API groups in which it may read a custom resource that a health check waits for.
  readGroups: []
  # More fields for the spec of Flux's Provider, such as certSecretRef or proxySecretRef.
  provider: {}
  resources:
    requests: { cpu: 20m, memory: 128Mi }
    limits: { memory: 512Mi }
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
