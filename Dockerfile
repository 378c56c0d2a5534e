# kembench with every toolchain, emulator and pinned source. See docs/ci.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS tools
COPY ci/checks.sh ci/common.sh ci/python.sh ci/multiarch.sh ci/packages.sh ci/packages.txt ci/with-ca.sh /usr/src/kembench/ci/
RUN /usr/src/kembench/ci/packages.sh image \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*

# Cargo only fetches, so it stays behind in this stage.
FROM tools AS sources
WORKDIR /usr/src/kembench
RUN ci/packages.sh reproduce
COPY impls/upstream impls/upstream
RUN --mount=type=secret,id=ca \
    CARGO_HOME=/tmp/cargo ci/with-ca.sh cargo vendor --quiet --locked --versioned-dirs \
        --manifest-path impls/upstream/Cargo.toml /tmp/crates \
    && mkdir /opt/upstream \
    && mv /tmp/crates/oqs-sys-* /tmp/crates/pqcrypto-ntru-* /opt/upstream \
    && chmod -R a+rX /opt/upstream \
    && rm -rf /tmp/cargo /tmp/crates

FROM tools AS python
WORKDIR /usr/src/kembench
COPY requirements.lock ./
RUN --mount=type=secret,id=ca \
    python3 -m venv /opt/kembench \
    && ci/with-ca.sh /opt/kembench/bin/pip install --quiet --no-cache-dir --no-deps \
        --only-binary :all: --requirement requirements.lock
COPY . ./
RUN /opt/kembench/bin/pip install --quiet --no-cache-dir --no-deps --no-index --no-build-isolation .

FROM tools
# Any uid may run the image, so both folders are open to all.
RUN useradd --uid 1000 --no-create-home kembench \
    && install -d -m 1777 /home/kembench /results
COPY --from=sources /opt/upstream /opt/upstream
COPY --from=python /opt/kembench /opt/kembench
ENV HOME=/home/kembench \
    KEMBENCH_UPSTREAM=/opt/upstream \
    LANG=C.UTF-8 \
    PATH=/opt/kembench/bin:/usr/local/bin:/usr/bin:/bin
USER 1000:1000
WORKDIR /results
ENTRYPOINT ["kembench"]
CMD ["--help"]
