# Copy this to .github/workflows/ in your KEM's repository, and set `folder`.
# OWNER and COMMIT are placeholders: name the repository that you have kembench from, and a commit.
name: KEM gate
on:
  pull_request:
  push:
    branches: [main] # Pull requests can use the cache that these runs leave.
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kembench@COMMIT
        with:
          folder: src
