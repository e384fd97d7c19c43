# Copy to .github/workflows/. Failures appear as annotations and in the job's summary. A pull request
# fails only by what it makes worse than the branch that it goes into.
name: cases
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  cases:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      # Set the repository variable GRADER_REPOSITORY to the address that you cloned grader from.
      - run: cargo +stable install --locked --git "${GRADER_REPOSITORY:?set this repository variable}"
        env:
          GRADER_REPOSITORY: ${{ vars.GRADER_REPOSITORY }}
      # Cases are compared as bytes, so the checkout must not change their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      # A pull request is checked out as a merge, whose first parent is its base. A base that cannot
      # be judged, as before it had cases, gives no baseline: then every case must pass.
      - name: Take the baseline
        if: github.event_name == 'pull_request'
        run: |
          git worktree add "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          env -u GITHUB_ACTIONS -u GITHUB_STEP_SUMMARY grader run --json ../baseline.json || [ $? = 1 ] || exit 0
          echo "BASELINE=$RUNNER_TEMP/baseline.json" >> "$GITHUB_ENV"
      - run: grader run --html report.html --junit junit.xml ${BASELINE:+--baseline "$BASELINE"}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.runner }}
          path: |
            report.html
            junit.xml
