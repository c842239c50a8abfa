name: Fuzz

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read
  security-events: write # for the SARIF upload

env:
  # A PLACEHOLDER: replace it. Give pip the place of your copy of fuzzcars, as git+https://ADDRESS@COMMIT
  # or as the path of a wheel in your repository.
  FUZZCARS: REPLACE_ME
  TARGET: fuzz/target.toml
  BASELINE: fuzz/baseline.json # from --write-baseline; an empty file accepts nothing
  TIME: ${{ github.event_name == 'schedule' && '30m' || '3m' }}

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      - name: Install the C toolchain # a Python target needs none
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libclang-rt-dev llvm
      - name: Install fuzzcars
        run: |
          if [ "$FUZZCARS" = REPLACE_ME ]; then
            echo "::error::Set FUZZCARS, at the top of this workflow, to where pip gets fuzzcars."
            exit 2
          fi
          echo "Installing fuzzcars with torch's CPU build (about 370 MB to download)."
          pip install uv
          export UV_HTTP_CONNECT_TIMEOUT=5 UV_HTTP_RETRIES=1
          if ! uv pip install --system --torch-backend cpu "$FUZZCARS"; then
            echo "::warning::That failed. Trying pip, which takes torch's CUDA build (about 3 GB to download)."
            pip install "$FUZZCARS"
          fi

      - name: Cache the model
        uses: actions/cache@v6
        with:
          path: ~/.cache/huggingface
          key: fuzzcars-model-${{ env.FUZZCARS }}
      - name: Cache the builds
        uses: actions/cache@v6
        with:
          path: ~/.cache/fuzzcars
          key: fuzzcars-builds-${{ github.sha }}
          restore-keys: fuzzcars-builds-
      - name: Restore the corpus
        uses: actions/cache/restore@v6
        with:
          path: corpus/ci
          key: fuzzcars-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzzcars-corpus-

      - name: Fuzz
        run: >
          fuzzcars run --target "$TARGET" --out corpus/ci --time "$TIME" --jobs "$(nproc)"
          --baseline "$BASELINE" --sarif fuzzcars.sarif --junit fuzzcars.xml

      # After a failure too: a saved finding is what makes the next job fail until it is fixed.
      - name: Save the corpus
        if: always()
        uses: actions/cache/save@v6
        with:
          path: corpus/ci
          key: fuzzcars-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep the report and the findings
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: fuzzcars
          path: |
            corpus/ci/report.html
            corpus/ci/findings
            fuzzcars.xml
      - name: Show the findings in code scanning
        if: always() && hashFiles('fuzzcars.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: fuzzcars.sarif
