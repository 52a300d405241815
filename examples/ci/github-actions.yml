# Copy to .github/workflows/, and set the repository variable AUTOFL_GIT_URL.
name: Test
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - id: tests
        run: mvn --batch-mode verify -DtrimStackTrace=false

      - name: Locate the fault
        id: autofl
        if: failure() && steps.tests.outcome == 'failure'
        env:
          SOURCE: ${{ vars.AUTOFL_GIT_URL }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          cargo install --locked --git "$SOURCE"
          autofl-client locate --prove ${BASE:+--since "$BASE"} --output autofl.patch \
            --output "markdown=$GITHUB_STEP_SUMMARY" --output autofl.sarif --output autofl.html || [ $? -eq 1 ]
      - if: failure() && steps.autofl.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: autofl
          path: |
            autofl.html
            autofl.patch
      - if: failure() && steps.autofl.outcome == 'success'
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: autofl.sarif
          category: autofl
