# Copy to .gitlab-ci.yml. Set the CI/CD variables GRADER_URL and GRADER_SHA256 to the address and
# the hash of grader's Linux executable.
stages: [test, report]

default:
  image: buildpack-deps:stable # Or any image with curl and your project's toolchain.
  before_script:
    - curl --fail --location --silent --show-error --output /usr/local/bin/grader "$GRADER_URL"
    - echo "$GRADER_SHA256  /usr/local/bin/grader" | sha256sum --check
    - chmod +x /usr/local/bin/grader

cases:
  stage: test
  parallel: 4
  script:
    - grader run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shards/$CI_NODE_INDEX.json"
  # Failed cases fail the merged report instead.
  allow_failure:
    exit_codes: 1
  artifacts:
    when: always
    paths: [shards]

report:
  stage: report
  script:
    - grader report shards/*.json --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
