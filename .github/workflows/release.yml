name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: cargo test --locked
      - run: cargo build --release --locked
      - run: pip wheel ./bindings/python --no-deps --wheel-dir wheels
      - uses: actions/upload-artifact@v4
        with:
          name: stenope-${{ matrix.os }}
          path: |
            target/release/stenope
            target/release/stenope.exe
            wheels/*.whl
            LICENSE-*
            NOTICES.md
