# The agent alone, reporting to a Holdup elsewhere. Its key signs for this cluster alone: run `holdup key prod-eu` where the service runs.
#
#   kubectl -n holdup create secret generic holdup --from-literal=token=THAT-KEY

# The image that you built. Leave this out with the chart of a release.
image:
  repository: registry.example.com/holdup

service:
  enabled: false

agent:
  cluster: prod-eu
  url: https://holdup.example.com
