# A tag such as v0.2.0 builds an executable and a wheel for each system, and attaches them to a
# draft release. A person publishes the draft. To send the wheels to PyPI too, add this workflow
# there as a trusted publisher with the environment `pypi`, and set the variable PUBLISH to `true`.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-aarch64 }
          - { runner: macos-15, name: macos-aarch64, flags: --no-sandbox }
          - { runner: windows-2025, name: windows-x86_64, flags: --no-sandbox, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      SUFFIX: ${{ matrix.suffix }}
      NAME: ${{ matrix.name }}
      FLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: pipx run maturin build --out dist
      - name: Install the wheel, and grade the example class with it
        run: |
          pipx install dist/*.whl
          grader init "$RUNNER_TEMP/trial"
          cd "$RUNNER_TEMP/trial"
          grader grade "$GITHUB_WORKSPACE/examples/class" ${FLAGS:+"$FLAGS"}
      - run: cp "target/dist/grader$SUFFIX" "dist/grader-$NAME$SUFFIX"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag ./* ../SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  publish:
    if: github.ref_type == 'tag' && vars.PUBLISH == 'true'
    needs: build
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
