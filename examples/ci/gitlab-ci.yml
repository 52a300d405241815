# Merge into .gitlab-ci.yml, and set the CI/CD variable AUTOFL_GIT_URL.
stages: [test, diagnose]

test:
  stage: test
  image: maven:3-eclipse-temurin-21
  script:
    - mvn --batch-mode verify -DtrimStackTrace=false
  artifacts:
    when: on_failure
    paths:
      - "**/target/surefire-reports/"
      - "**/target/failsafe-reports/"

autofl:
  stage: diagnose
  image: rust:1
  when: on_failure
  variables:
    GIT_DEPTH: "0"
  script:
    - cargo install --locked --git "$AUTOFL_GIT_URL"
    - base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
    - autofl-client locate ${base:+--since "$base"} --output autofl.html || [ $? -eq 1 ]
  artifacts:
    expose_as: AutoFL report
    paths: [autofl.html]
