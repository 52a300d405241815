# Merge into .gitlab-ci.yml, and set the CI/CD variable AUTOFL_GIT_URL.
stages: [test, install, diagnose]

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

install-autofl:
  stage: install
  image: rust:1-bookworm
  when: on_failure
  cache:
    key: autofl
    paths: [.autofl]
  script:
    # Cargo compiles nothing if the cache holds this revision.
    - cargo install --locked --git "$AUTOFL_GIT_URL" --root .autofl
  artifacts:
    paths: [.autofl/bin]

autofl:
  stage: diagnose
  image: maven:3-eclipse-temurin-21
  when: on_failure
  variables:
    GIT_DEPTH: "0"
  script:
    - mv .autofl/bin/* /usr/local/bin/ && rm -r .autofl
    - autofl-client locate --prove --output autofl.html --output autofl.patch || [ $? -eq 1 ]
  artifacts:
    expose_as: AutoFL report
    paths: [autofl.html, autofl.patch]
