# Copy to .github/workflows/. Set the repository variables GRADER_URL and GRADER_SHA256 to the
# address and the hash of grader's Linux executable.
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
      - name: Install grader
        run: |
          curl --fail --location --silent --show-error --output "$RUNNER_TEMP/grader" "$GRADER_URL"
          echo "$GRADER_SHA256  $RUNNER_TEMP/grader" | sha256sum --check
          sudo install "$RUNNER_TEMP/grader" /usr/local/bin/
        env:
          GRADER_URL: ${{ vars.GRADER_URL }}
          GRADER_SHA256: ${{ vars.GRADER_SHA256 }}
      - run: grader check
      - run: grader run --html report.html --junit junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            report.html
            junit.xml
