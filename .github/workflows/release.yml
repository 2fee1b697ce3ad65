# A tag such as v1.2.3 publishes the npm package, an image for each agent, and the chart.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  plan:
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.plan.outputs.version }}
      agents: ${{ steps.plan.outputs.agents }}
      owner: ${{ steps.plan.outputs.owner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - id: plan
        run: |
          version=$(node --print 'require("./package.json").version')
          if [ "v$version" != "$GITHUB_REF_NAME" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version."
            exit 1
          fi
          agents=$(node --print 'JSON.stringify(Object.keys(require("./src/config/presets.ts").PRESETS))')
          {
            echo "version=$version"
            echo "agents=$agents"
            echo "owner=${GITHUB_REPOSITORY_OWNER,,}"
          } >> "$GITHUB_OUTPUT"

  images:
    needs: [check, plan]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    strategy:
      fail-fast: false
      matrix:
        agent: ${{ fromJSON(needs.plan.outputs.agents) }}
    steps:
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v7
        with:
          platforms: linux/amd64,linux/arm64
          build-args: AGENT=${{ matrix.agent }}
          tags: ghcr.io/${{ needs.plan.outputs.owner }}/longthread:${{ needs.plan.outputs.version }}-${{ matrix.agent }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          push: true

  chart:
    needs: [plan, images]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    env:
      OWNER: ${{ needs.plan.outputs.owner }}
      VERSION: ${{ needs.plan.outputs.version }}
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          yq --inplace ".image.repository = \"ghcr.io/$OWNER/longthread\"" helm/values.yaml
          helm package helm
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push "longthread-$VERSION.tgz" "oci://ghcr.io/$OWNER/charts"

  # Last, because npm never takes a version twice, so this step cannot be repeated.
  package:
    needs: chart
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: npm ci --no-audit --no-fund
      # https://docs.npmjs.com/trusted-publishers needs the package to name its repository.
      - run: npm pkg set "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm publish --provenance --access public
