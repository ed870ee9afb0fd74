# A workflow for your Java project, with a copy of PracRepair in .github/pracrepair (a submodule, for example).
name: Build
on: [push]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The whole history, in which to find the breaking commit.
          submodules: true
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - run: mvn --batch-mode test
      - if: failure()
        uses: ./.github/pracrepair
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          max-cost: "0.50"
