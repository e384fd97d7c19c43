# Copy to .github/workflows/. Set the repository variable GRADER_GIT to the URL of grader's source.
# Failures appear as annotations and in the job's summary.
name: cases
on: [push, pull_request]

permissions:
  contents: read

jobs:
  cases:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/grader
          key: grader-${{ runner.os }}-1 # Raise the number to upgrade.
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$GRADER_GIT"
        env:
          GRADER_GIT: ${{ vars.GRADER_GIT }}
      - run: grader check
      - run: grader run --html report.html --junit junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            report.html
            junit.xml
