name: Holdup
description: Wait until a commit is live in your Flux clusters, or check manifests for what could hold a deploy up.
branding:
  icon: git-commit
  color: orange
inputs:
  command:
    description: wait or check
    default: wait
  url:
    description: "wait: Holdup's address"
  token:
    description: "wait: a token that can read"
  cluster:
    description: "wait: names or patterns such as prod-*, with commas between"
  sha:
    description: "wait: the commit"
    default: ${{ github.sha }}
  timeout:
    description: "wait: for how long"
    default: 15m
  only:
    description: "wait: count only these Kustomizations, with commas between"
  changed:
    description: "wait: true counts only what the commit changed"
    default: "false"
  path:
    description: "check: a file or a folder of manifests"
    default: .
  fail-on:
    description: "check: error or warning"
    default: error
  baseline:
    description: "check: the manifests from before the change, or a report of check --json. Their hazards fail nothing."
runs:
  using: composite
  steps:
    - name: Build Holdup
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/cli.js || npm ci --omit=dev --no-audit --no-fund
    - name: Run Holdup
      shell: bash
      # Inputs reach the script as variables, so that none can become a command.
      env:
        HOLDUP_URL: ${{ inputs.url }}
        HOLDUP_API_TOKEN: ${{ inputs.token }}
        COMMAND: ${{ inputs.command }}
        CLUSTER: ${{ inputs.cluster }}
        SHA: ${{ inputs.sha }}
        TIMEOUT: ${{ inputs.timeout }}
        ONLY: ${{ inputs.only }}
        CHANGED: ${{ inputs.changed }}
        MANIFESTS: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        refuse() { echo "::error::$1"; exit 1; }
        case "$COMMAND" in
          wait)
            [[ -n "$HOLDUP_URL" && -n "$HOLDUP_API_TOKEN" && -n "$CLUSTER" ]] || refuse "wait needs the inputs url, token and cluster."
            [[ "$CHANGED" =~ ^(true|false)$ ]] || refuse "The input changed is true or false."
            args=(wait "--cluster=$CLUSTER" "--timeout=$TIMEOUT" ${ONLY:+"--only=$ONLY"})
            if [[ "$CHANGED" == true ]]; then args+=(--changed); fi
            args+=(-- "$SHA") ;;
          check) args=(check "--fail-on=$FAIL_ON" ${BASELINE:+"--baseline=$BASELINE"} -- "$MANIFESTS") ;;
          *) refuse "The input command is wait or check." ;;
        esac
        node "$GITHUB_ACTION_PATH/bin/holdup.js" "${args[@]}"
