name: PracRepair
description: After a failed Java build, look for a patch and leave it with a report and a summary.
inputs:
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
    description: plausible, lead (an edit that passes the tests, found with no model), unrepaired, refused (nothing to repair) or stopped.
    value: ${{ steps.repair.outputs.status }}
  mended:
    description: true if the patch mends every failure that the run took on, and otherwise false.
    value: ${{ steps.repair.outputs.mended }}
  folder:
    description: Holds patch.diff or lead.diff, report.html, summary.md and result.json.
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
      name: Look for a patch
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        PROJECT: ${{ inputs.project }}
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
