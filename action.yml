name: postproc
description: Check the links of a built site, apply its redirects, or find the URLs that it has lost
branding:
  icon: link
  color: blue

inputs:
  site:
    description: The folder of the built site
    required: true
  command:
    description: check, apply or diff
    default: check
  old:
    description: For diff, the previous release as a folder, snapshot, sitemap or list of URLs
    default: ""
  config:
    description: The config, if it is not redirects.toml
    default: ""
  sources:
    description: For check, the folder of Markdown, reST and template files that annotations should point at
    default: ""
  external:
    description: For check, true to request external links
    default: "false"
  strict:
    description: true to fail on warnings too
    default: "false"
  format:
    description: github for annotations; or json, sarif, junit or html, with output
    default: github
  output:
    description: The file to write the report to
    default: ""
  args:
    description: Any other arguments, one on each line, such as --baseline=links.baseline
    default: ""
  working-directory:
    description: Where the other paths start
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        # The job's own Python stays on the PATH.
        update-environment: false

    - name: Install postproc
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/postproc"
        bin=$RUNNER_TEMP/postproc/bin
        [[ -d $bin ]] || bin=$RUNNER_TEMP/postproc/Scripts
        "$bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "postproc=$bin/postproc" >> "$GITHUB_OUTPUT"

    - name: Run postproc
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs come through the environment, so that no value is ever read as shell code.
      env:
        POSTPROC: ${{ steps.install.outputs.postproc }}
        SITE: ${{ inputs.site }}
        COMMAND: ${{ inputs.command }}
        OLD: ${{ inputs.old }}
        CONFIG: ${{ inputs.config }}
        SOURCES: ${{ inputs.sources }}
        EXTERNAL: ${{ inputs.external }}
        STRICT: ${{ inputs.strict }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        ARGS: ${{ inputs.args }}
      run: |
        refuse() { echo "::error title=postproc::$1"; exit 2; }
        [[ $COMMAND =~ ^(check|apply|diff)$ ]] || refuse "the input command must be check, apply or diff"
        [[ $EXTERNAL,$STRICT =~ ^(true|false),(true|false)$ ]] || refuse "the inputs external and strict must be true or false"
        [[ $SITE ]] || refuse "the input site is missing"
        [[ $OLD || $COMMAND != diff ]] || refuse "diff needs the input old"
        [[ -z $OLD || $COMMAND == diff ]] || refuse "the input old needs command: diff"
        [[ $OUTPUT || $FORMAT == github ]] || refuse "this format needs the input output"

        report=${OUTPUT:-$RUNNER_TEMP/postproc-annotations}
        args=("$COMMAND" "--format=$FORMAT" "--output=$report")
        if [[ $CONFIG ]]; then args+=("--config=$CONFIG"); fi
        if [[ $SOURCES ]]; then args+=("--sources=$SOURCES"); fi
        if [[ $EXTERNAL == true ]]; then args+=(--external); fi
        if [[ $STRICT == true ]]; then args+=(--strict); fi
        while read -r line; do
          if [[ $line ]]; then args+=("$line"); fi
        done <<< "${ARGS//$'\r'/}"

        # The text report quotes the site, which must not be able to give the runner commands.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        rm -f "$RUNNER_TEMP/postproc-annotations"
        echo "::stop-commands::$token"
        status=0
        "$POSTPROC" "${args[@]}" -- ${OLD:+"$OLD"} "$SITE" 2>&1 || status=$?
        echo "::$token::"
        if [[ $FORMAT == github && -f $report ]]; then cat -- "$report"; fi
        exit "$status"
