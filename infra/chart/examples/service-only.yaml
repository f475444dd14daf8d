# The service alone, for other clusters to report to, with messages to Slack.
#
#   kubectl -n holdup create secret generic holdup \
#     --from-literal=HOLDUP_INGEST_KEY="$(openssl rand -hex 24)" \
#     --from-literal=HOLDUP_API_TOKEN="$(openssl rand -hex 24)" \
#     --from-literal=HOLDUP_TOKEN_PROMETHEUS="$(openssl rand -hex 24)" \
#     --from-literal=SLACK_BOT_TOKEN=xoxb-YOUR-TOKEN --from-literal=SLACK_CHANNEL=C0123456789

# The image that you built. Leave this out with the chart of a release.
image:
  repository: registry.example.com/holdup

agent:
  enabled: false

policy:
  timeZone: Europe/Berlin

ingress:
  enabled: true
  host: holdup.example.com
  tlsSecretName: holdup-tls

serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
grafanaDashboard:
  enabled: true
