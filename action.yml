name: PracRepair
description: Look for a patch after a failed Java build, or review a pull request by its behaviour.
inputs:
  command:
    description: fix, to look for a patch, or review, to compare the checkout with its merge base, which needs no model.
    default: fix
  base:
    description: For review, the branch to compare with. By default the pull request's, or else the main branch.
  from:
    description: For fix, what failed in an earlier step or job, one path a line. JUnit XML, a folder, a zip or a log.
  project:
    description: The project's folder.
    default: .
  model:
    description: NAME, or PROVIDER:NAME as in anthropic:NAME. Without a key or a base-url, only a lead can be found.
  base-url:
    description: An OpenAI-compatible endpoint.
  api-key:
    description: The key of the model's provider, from a secret.
  reasoning-effort:
    description: How hard the model thinks, such as low or high.
  input-price:
    description: Your price for a million tokens in, in US dollars.
  cached-input-price:
    description: Your price for a million tokens read from the prompt cache.
  output-price:
    description: Your price for a million tokens out.
  max-cost:
    description: The most to spend on the model, in US dollars. By default 1, or a lower max_cost in pracrepair.toml.
  max-time:
    description: Seconds after which to stop looking. By default 900, or a lower max_time in pracrepair.toml.
  min-confidence:
    description: With high, no patch of low confidence is left.
  guess:
    description: With true, what is found with no model is left as a patch, and not only as a lead.
  allow-services:
    description: With true, changed code may reach the outside servers that the tests use, such as the job's services.
  artifact:
    description: The uploaded artifact's name. Each job of a matrix needs its own.
    default: pracrepair
outputs:
  status:
    description: plausible, lead (an edit that passes the tests, found with no model), unrepaired, reviewed, refused (nothing to do) or stopped.
    value: ${{ steps.repair.outputs.status }}
  mended:
    description: true if the patch mends every failure that the run took on, and otherwise false.
    value: ${{ steps.repair.outputs.mended }}
  tests-harmed:
    description: After a review, true if a test newly fails or was weakened, and otherwise false.
    value: ${{ steps.repair.outputs.tests-harmed }}
  folder:
    description: Holds summary.md and result.json, and any patch.diff, lead.diff, tests.diff and report.html.
    value: ${{ steps.repair.outputs.folder }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false
    - id: install
      name: Install PracRepair
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONSAFEPATH: "1" # Import nothing from the checkout.
      # In a container job, this Python finds its own library only through LD_LIBRARY_PATH.
      run: |
        libraries="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        venv="$RUNNER_TEMP/pracrepair-venv"
        "$PYTHON" -m venv "$venv"
        python="$venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$venv/Scripts/python.exe"; fi
        "$python" -m pip install --quiet -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        printf 'python=%s\nlibraries=%s\n' "$python" "$libraries" >> "$GITHUB_OUTPUT"
    - id: repair
      name: Run PracRepair
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        PROJECT: ${{ inputs.project }}
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        FROM: ${{ inputs.from }}
        PRACREPAIR_MODEL: ${{ inputs.model }}
        PRACREPAIR_BASE_URL: ${{ inputs.base-url }}
        PRACREPAIR_REASONING_EFFORT: ${{ inputs.reasoning-effort }}
        PRACREPAIR_INPUT_PRICE: ${{ inputs.input-price }}
        PRACREPAIR_CACHED_INPUT_PRICE: ${{ inputs.cached-input-price }}
        PRACREPAIR_OUTPUT_PRICE: ${{ inputs.output-price }}
        PRACREPAIR_MAX_COST: ${{ inputs.max-cost }}
        PRACREPAIR_MAX_TIME: ${{ inputs.max-time }}
        PRACREPAIR_MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        PRACREPAIR_GUESS: ${{ inputs.guess }}
        PRACREPAIR_ALLOW_SERVICES: ${{ inputs.allow-services }}
        OPENAI_API_KEY: ${{ inputs.api-key }}
      run: |
        export LD_LIBRARY_PATH="$LIBRARIES${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" "$GITHUB_ACTION_PATH/scripts/action.py"
    - uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.repair.outputs.folder }}
