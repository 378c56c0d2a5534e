name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  measure:
    uses: ./.github/workflows/measure.yml
    with:
      config: paper
      shards: "[1, 2, 3, 4]"

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make docker-reproduce
      - run: ci/image.sh dist/kembench-image.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: image
          path: dist
          compression-level: 0
          overwrite: true
          retention-days: 7

  publish:
    needs: [measure, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: run-x86-64
          path: runs/merged
      - uses: actions/download-artifact@v8
        with:
          name: image
          path: dist
      - run: ci/release.sh runs/merged dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
