# The README's first two commands, on a system that has nothing installed.
name: Fresh Debian
on:
  push:
    branches: [main]
  schedule:
    - cron: "43 3 * * 3"
  workflow_dispatch:
permissions:
  contents: read
concurrency: fresh-debian-${{ github.ref }}
jobs:
  trial:
    strategy:
      fail-fast: false
      matrix:
        suite: [bookworm, trixie]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      # The script installs debootstrap and Debian's keyring. One that predates trixie will do,
      # as bookworm's key signs trixie too.
      - run: sudo ci/fresh-debian.sh "$SUITE"
        env:
          SUITE: ${{ matrix.suite }}
