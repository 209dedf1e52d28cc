name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: node:22-bookworm
      # The soak and some socket tests make network namespaces.
      options: --privileged
    env:
      XDG_CACHE_HOME: /tmp/cache
    steps:
      - uses: actions/checkout@v4
      - name: Trust the checkout, which another user owns
        run: git config --global --add safe.directory '*'
      - uses: actions/cache@v4
        with:
          path: /tmp/cache
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: .ci/run

  macos:
    name: macos (portable core)
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: brew install googletest nlohmann-json
      - run: cmake --preset release
      - run: cmake --build --preset release --parallel 3
      - run: ctest --preset release --parallel 3 --no-tests=error
