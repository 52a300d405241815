# Copy to .github/workflows/, and set the repository variable AUTOFL_GIT_URL.
# In a private repository, uploading SARIF needs GitHub Code Security; without that, delete the last two steps.
name: Test
on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      SOURCE: ${{ vars.AUTOFL_GIT_URL }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - id: tests
        shell: bash
        run: mvn --batch-mode verify -DtrimStackTrace=false 2>&1 | tee "$RUNNER_TEMP/build.log"

      - name: Find AutoFL's revision
        id: source
        if: failure() && steps.tests.outcome == 'failure'
        run: echo "revision=$(git ls-remote "$SOURCE" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
      # The plain cache action saves only when the job succeeds, which this one no longer can.
      - id: cache
        if: failure() && steps.source.outcome == 'success'
        uses: actions/cache/restore@v5
        with:
          path: ~/.autofl-bin
          key: autofl-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.revision }}
      - id: install
        if: failure() && steps.source.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
        env:
          REVISION: ${{ steps.source.outputs.revision }}
        run: cargo install --locked --git "$SOURCE" --rev "$REVISION" --root ~/.autofl-bin
      - if: failure() && steps.install.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: ~/.autofl-bin
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Locate the fault
        id: autofl
        if: failure() && steps.tests.outcome == 'failure'
        run: |
          locate() {
            ~/.autofl-bin/bin/autofl-client locate --prove --output autofl.patch \
              --output "markdown=$GITHUB_STEP_SUMMARY" --output autofl.sarif --output autofl.html "$@"
          }
          # A test JVM that dies may leave no report, and then only the log tells of it.
          locate || locate --failures "$RUNNER_TEMP/build.log" || [ -f autofl.sarif ]
      - if: failure() && steps.autofl.outcome == 'success'
        uses: actions/upload-artifact@v7
        with:
          name: autofl
          path: |
            autofl.html
            autofl.patch

      - name: Close the alerts of earlier red builds
        run: |
          echo '{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "AutoFL"}}, "results": []}]}' > autofl.sarif
      - if: success() || (failure() && steps.autofl.outcome == 'success')
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: autofl.sarif
          category: autofl
