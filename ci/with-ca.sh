#!/usr/bin/env bash
# Runs a step of the image's build, trusting the CA_BUNDLE that ci/image.sh put beside this file.
set -euo pipefail
bundle=$(realpath "$(dirname "$0")")/with-ca.pem
[[ ! -s $bundle ]] || export SSL_CERT_FILE=$bundle PIP_CERT=$bundle CARGO_HTTP_CAINFO=$bundle
exec "$@"
