# Merge into .gitlab-ci.yml, and set the CI/CD variable AUTOFL_GIT_URL.
stages: [install, test]

install-autofl:
  stage: install
  image: rust:1-bookworm
  cache:
    key: autofl
    paths: [.autofl]
  script:
    # Cargo compiles nothing if the cache holds this revision.
    - cargo install --locked --git "$AUTOFL_GIT_URL" --root .autofl
  artifacts:
    paths: [.autofl/bin]

test:
  stage: test
  image: maven:3-eclipse-temurin-21
  variables:
    GIT_DEPTH: "0"
  before_script:
    - mv .autofl/bin/* /usr/local/bin/ && rm -r .autofl
  script:
    - autofl-client run --prove -o autofl/report.md -o autofl/report.html -o autofl/report.sarif -o autofl/report.json -o autofl/undo.patch -- mvn --batch-mode verify
  artifacts:
    when: on_failure
    expose_as: AutoFL report
    paths: [autofl/]
