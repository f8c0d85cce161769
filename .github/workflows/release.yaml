# Builds and tests the packages and the native binary for both architectures. For a tag, it drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # On Debian the scripts can unpack etcd 3.5 and promtool for either architecture. It is Debian 12, and not the runner's
    # own system, because a native binary needs at least the glibc that it was linked against.
    container:
      image: debian:12
      # The tests make namespaces and mounts, which both Docker and Ubuntu 24.04 refuse to the unprivileged.
      options: --privileged --init
    defaults:
      run:
        shell: bash
    timeout-minutes: 120
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - name: Install what the image lacks
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends binutils bzip2 ca-certificates curl gcc git iproute2 libc6-dev \
            libssl-dev openssl procps rpm strace unzip zip zlib1g-dev
      - uses: actions/checkout@v4
      - name: Check that the tag is the project's version
        if: github.ref_type == 'tag'
        run: |
          source scripts/lib/tools.sh
          test "v$(project_version)" = "$GITHUB_REF_NAME"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: graalvm/setup-graalvm@v1
        with:
          distribution: graalvm-community
          java-version: "25"
          set-java-home: "false"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "25"
          cache: maven

      - name: Build and test the packages
        run: scripts/test
      - name: Build and test the native binary
        run: |
          source scripts/lib/tools.sh
          need_test_programs
          maven --activate-profiles native verify
          name=etcd-snapshot-$(project_version)-linux-$ARCH-native
          cp target/etcd-snapshot "target/packages/$name"
          cd target/packages
          sha256sum "$name" >>"SHA256SUMS-$ARCH"
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.arch }}
          path: |
            target/packages/*.deb
            target/packages/*.rpm
            target/packages/*.tar.gz
            target/packages/*-native
            target/packages/SHA256SUMS-*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
