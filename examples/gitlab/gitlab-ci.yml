# Copy to .gitlab-ci.yml. Set the CI/CD variable GRADER_GIT to the URL of grader's source.
stages: [install, test, report]

default:
  image: rust:latest
  before_script:
    - export PATH="$CI_PROJECT_DIR/.tools/bin:$PATH"

install:
  stage: install
  script:
    - cargo install --locked --git "$GRADER_GIT" --root .tools
  cache:
    paths: [.tools]
  artifacts:
    paths: [.tools/bin]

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
