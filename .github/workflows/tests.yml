name: tests
on: [push, pull_request]

permissions:
  contents: read

jobs:
  systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked
      - run: python tests/systems.py target/debug/grader

  # The rest of the tests need Linux.
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      # Without CI set, a test whose toolchain is missing says so and is skipped.
      - run: env -u CI cargo test --locked
