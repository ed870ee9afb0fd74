# A workflow for your Java project, with a copy of PracRepair in .github/pracrepair (a submodule, for example).
name: Review
on: [pull_request]
permissions:
  contents: read
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The merge base must be among the commits.
          submodules: true
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - id: review
        uses: ./.github/pracrepair
        with:
          command: review
      - name: Fail if a test newly fails or was weakened
        if: steps.review.outputs.tests-harmed != 'false'
        run: exit 1
