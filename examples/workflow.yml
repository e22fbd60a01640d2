# Copy this to .github/workflows/svm.yml, and name your own solver in the check.
name: SVM gate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  hingecheck:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install . -r requirements-test.txt
      - run: >-
          hingecheck check sklearn.svm:SVC --param kernel=linear --library --stress
          --known svc-linear.json --github --junit hingecheck.xml --html hingecheck.html
          --upstream hingecheck.md
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: hingecheck
          path: hingecheck.*
