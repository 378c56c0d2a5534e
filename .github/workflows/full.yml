name: Full run
on:
  schedule:
    - cron: "17 2 * * 0"
  workflow_dispatch:
permissions:
  contents: read
concurrency: full
jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        machine: [x86-64, aarch64]
    uses: ./.github/workflows/measure.yml
    with:
      machine: ${{ matrix.machine }}
      config: full
      shards: "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]"

  history:
    needs: measure
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: run-*
          path: runs
      - run: ci/history.sh runs/run-x86-64 benchmark-history
      - run: ci/history.sh runs/run-aarch64 benchmark-history aarch64

  site:
    needs: history
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          ref: benchmark-history
          path: runs/history
      - uses: ./.github/actions/set-up
      - uses: actions/download-artifact@v8
        with:
          pattern: run-*
          path: runs
      - run: ci/site.sh runs/run-x86-64 runs/history runs/site
      - run: ci/site.sh runs/run-aarch64 runs/history/aarch64 runs/site/aarch64
      - uses: actions/upload-pages-artifact@v5
        with:
          path: runs/site

  deploy:
    needs: site
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
