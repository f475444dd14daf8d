# yaml-language-server: $schema=infra/holdup.schema.json
#
# Holdup's policy. Every setting is optional; docs/settings.md explains each. A deploy bundles this file, and
# `holdup serve` and `holdup replay` read it from the current folder. Check it with `holdup config check`.

# settle: 30s
# blip: 2m
# stuckAfter: 5m
# timeZone: Europe/Berlin

# ignore:
#   rules:
#     - { kind: Deployment, name: canary-*, ignoreInProgress: true }

# destinations:
#   oncall: { type: pagerduty }

# routes:
#   - { cluster: prod-*, state: failed, after: 10m, severity: critical, to: [oncall], continue: true }
#   - { cluster: prod-*, channel: C0123456789, mention: here }

# digest: { day: monday, hour: 9 }
