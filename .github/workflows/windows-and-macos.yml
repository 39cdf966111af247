# The tests on Windows and macOS, in Chrome. This workflow has not been run: qteach has only met Debian.
name: Windows and macOS

# Only by hand, under Actions: a teacher who pushes a lesson has no use for it.
on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Put Chrome on the path
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            printf '%s\n' 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"
          else
            echo '/Applications/Google Chrome.app/Contents/MacOS' >> "$GITHUB_PATH"
          fi
      - run: python run.py check
      # With CI unset, the tests that need nginx or WebKitGTK are skipped instead of failing.
      - run: env -u CI python run.py test
