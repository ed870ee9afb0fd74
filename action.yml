name: PracRepair
description: After a failed Java build, look for a patch and leave it with a report and a summary.
inputs:
  project:
    description: The project's folder.
    default: .
  model:
    description: A model's name. Without a key or a base-url, fix patterns are searched.
  base-url:
    description: An OpenAI-compatible endpoint.
  api-key:
    description: The endpoint's key, from a secret.
  max-cost:
    description: The most to spend on the model, in US dollars.
    default: "1"
  max-time:
    description: Seconds after which to stop looking.
    default: "900"
  artifact:
    description: The uploaded artifact's name. Each job of a matrix needs its own.
    default: pracrepair
outputs:
  status:
    description: plausible, unrepaired, refused (nothing to repair) or stopped.
    value: ${{ steps.repair.outputs.status }}
  folder:
    description: Holds patch.diff, report.html, summary.md and result.json.
    value: ${{ steps.repair.outputs.folder }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install PracRepair
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/pracrepair-venv"
        "$RUNNER_TEMP/pracrepair-venv/bin/pip" install --quiet -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - id: repair
      name: Look for a patch
      shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        PRACREPAIR_MODEL: ${{ inputs.model }}
        PRACREPAIR_BASE_URL: ${{ inputs.base-url }}
        PRACREPAIR_MAX_COST: ${{ inputs.max-cost }}
        PRACREPAIR_MAX_TIME: ${{ inputs.max-time }}
        OPENAI_API_KEY: ${{ inputs.api-key }}
      run: '"$RUNNER_TEMP/pracrepair-venv/bin/python" "$GITHUB_ACTION_PATH/scripts/action.py"'
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.repair.outputs.folder }}
