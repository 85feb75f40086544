about: Under Helm 4 every document of a values file counts, and variables turn off hooks and programs.
files:
  helmfile.yaml: 'releases: [{name: a, chart: ./echo, values: [several.yaml]}]'
  several.yaml: |
    a: {one: 1, two: 1}
    ---
    # Nothing.
    ---
    a: {two: yes, quoted: "yes"}
  hooks.yaml: 'releases: [{name: a, chart: ./echo, hooks: [{events: [postsync], command: "true"}]}]'
  exec.yaml.gotmpl: 'releases: [{name: {{ exec "echo" (list "a") | trim }}, chart: ./echo}]'
runs:
  - args: template
    exit: 1
    stderr: [several.yaml, --helm 4]
    helmfile: reads only the first document
  - args: --helm 4 template
    gives: ['default/a {"a":{"one":1,"quoted":"yes","two":true}}']
    never: [several YAML documents]
    helmfile: does this with Helm 4 installed
  - args: explain a.two
    env: {HELMRIGHT_HELM: "4"}
    stdout: ['set at several.yaml:5', 'overrides 1 from several.yaml:1']
    helmfile: has no explain
  - args: --helm 3 template
    env: {HELMFILE_HELM4: "1"}
    exit: 1
    stderr: [several YAML documents]
    helmfile: has no --helm
  - args: --helm 2 template
    exit: 1
    stderr: [use 3 or 4]
    helmfile: has no --helm
  - args: -f hooks.yaml template
    env: {HELMFILE_DISABLE_HOOKS: "1"}
    exit: 1
    stderr: ['hooks.yaml:1', HELMFILE_DISABLE_HOOKS]
  - args: -f exec.yaml.gotmpl template
    env: {HELMFILE_DISABLE_INSECURE_TEMPLATE_FUNCTIONS: "TRUE"}
    exit: 1
    stderr: [turned off by HELMFILE_DISABLE_INSECURE_TEMPLATE_FUNCTIONS]
  - args: -f exec.yaml.gotmpl template
    env: {HELMFILE_DISABLE_INSECURE_FEATURES: "0"}
    gives: ['default/a {}']
