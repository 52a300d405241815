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

      - name: Find AutoFL's revision
        id: source
        run: |
          echo "revision=$(git ls-remote "$SOURCE" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
          echo "$HOME/.autofl-bin/bin" >> "$GITHUB_PATH"
      # The plain cache action saves only when the job succeeds.
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: ~/.autofl-bin
          key: autofl-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.revision }}
      - if: steps.cache.outputs.cache-hit != 'true'
        env:
          REVISION: ${{ steps.source.outputs.revision }}
        run: cargo install --locked --git "$SOURCE" --rev "$REVISION" --root ~/.autofl-bin
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ~/.autofl-bin
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - run: autofl-client run --prove -o autofl/report.md -o autofl/report.html -o autofl/report.sarif -o autofl/report.json -o autofl/undo.patch -- mvn --batch-mode verify

      - if: failure() && hashFiles('autofl/report.md') != ''
        run: cat autofl/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: failure() && hashFiles('autofl/report.md') != ''
        uses: actions/upload-artifact@v7
        with:
          name: autofl
          path: autofl/

      - name: Close the alerts of earlier red builds
        run: |
          mkdir -p autofl
          echo '{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "AutoFL"}}, "results": []}]}' > autofl/report.sarif
      - if: always() && hashFiles('autofl/report.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: autofl/report.sarif
          category: autofl
