# A tag such as v1.2.3 publishes the image and the chart to the GitHub registry of the repository's owner, and makes a release
# with the npm package. It works in a fork too.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  test:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: |
          version="v$(node -p 'require("./package.json").version')"
          if [ "$GITHUB_REF_NAME" != "$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, and package.json says $version." >&2
            exit 1
          fi
      - run: npm ci && npm test

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3

      - name: Name the image in the command and in the chart
        id: names
        run: |
          registry="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          image="$registry/holdup:${GITHUB_REF_NAME#v}"
          npm pkg set "config.image=$image"
          sed -i "s|^  repository: \"\"$|  repository: $registry/holdup|" infra/chart/values.yaml
          grep -q "repository: $registry/holdup" infra/chart/values.yaml
          printf 'registry=%s\nimage=%s\n' "$registry" "$image" >> "$GITHUB_OUTPUT"

      - name: Pack the command and the chart
        run: |
          npm ci --omit=dev
          mkdir "$RUNNER_TEMP/release"
          helm package infra/chart --destination "$RUNNER_TEMP/release"
          # The bundles hold every library, so the package installs none.
          cp package.json "$RUNNER_TEMP/"
          npm pkg delete dependencies scripts
          npm pack --pack-destination "$RUNNER_TEMP/release"
          cp "$RUNNER_TEMP/package.json" .

      # Helm reads Docker's credentials too.
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}

      - name: Push the image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          provenance: mode=max
          sbom: true
          push: true
          tags: ${{ steps.names.outputs.image }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}

      - name: Push the chart
        env:
          REGISTRY: ${{ steps.names.outputs.registry }}
        run: helm push "$RUNNER_TEMP"/release/holdup-*.tgz "oci://$REGISTRY/charts"

      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { on = $2 == version; next } on' CHANGELOG.md > "$RUNNER_TEMP/notes.md"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes.md" "$RUNNER_TEMP"/release/*
