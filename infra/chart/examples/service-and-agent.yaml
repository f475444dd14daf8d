# The service and the agent in one cluster, as in a home lab, with messages to a phone through ntfy.
#
#   kubectl -n holdup create secret generic holdup \
#     --from-literal=token="$(openssl rand -hex 24)" \
#     --from-literal=HOLDUP_API_TOKEN="$(openssl rand -hex 24)" \
#     --from-literal=HOLDUP_DESTINATION_PHONE_URL=https://ntfy.sh/YOUR-TOPIC

# The image that you built. Leave this out with the chart of a release.
image:
  repository: registry.example.com/holdup

agent:
  cluster: home

policy:
  destinations:
    phone: { type: ntfy }

httpRoute:
  enabled: true
  parentRefs:
    - { name: internal, namespace: network }
  hostnames: [holdup.example.com]
