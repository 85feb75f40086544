about: What helmfile accepts is accepted, with a warning where it is odd.
files:
  numbers.yaml.gotmpl: 'releases: [{name: a, chart: ./echo, values: [{count: {{ until .Values.a | len }}, int: {{ kindIs "int" .Values.a }}, zero: {{ toJson .Values.z }} }]}]'
  paths.yaml.gotmpl: |
    values: [{a: {b: 1}, none: null, text: x, list: [1]}]
    ---
    releases:
      - name: a
        chart: ./echo
        values:
          - nils: {{ list (getOrNil "none.b.c" .Values) (getOrNil "text.b" .Values) (getOrNil "list.b" .Values) (getOrNil "a" nil) | toJson }}
            dot: {{ get "a." "default" .Values | toJson }}
  bare.yaml: |
    values: [{enabled: true}]
    releases: [{name: a, chart: ./echo, condition: enabled}]
  unset.yaml: 'releases: [{name: a, chart: ./echo, condition: enabled}]'
  odd.yaml: |
    environments: {unused: {values: [[nested]]}}
    ---
    releases:
      - name: a
        chart: ./echo
        missingFileHandler: warn
        cascade: Foreground
        timeout: -1
        historyMax: -1
        suppressOutputLineRegex: ['(']
  nested.yaml: 'releases: [{name: a, chart: ./echo, values: [[nested]]}]'
  nameless.yaml: 'releases: [{chart: ./echo, version: !!binary aGk=}]'
  apis.yaml: |
    apiVersions: ['b/v1,c/v1']
    helmDefaults: {args: [--kube-insecure-skip-tls-verify, --repository-cache=cache, --kube-as-user=me]}
    releases: [{name: a, chart: ./apis}]
  apis/Chart.yaml: '{apiVersion: v2, name: apis, version: 1.0.0}'
  apis/templates/a.yaml: 'has: {{ .Capabilities.APIVersions.Has "c/v1" }}'
runs:
  - args: -f numbers.yaml.gotmpl --state-values-set a=2,z=-0 template
    gives: ['default/a {"count":2,"int":true,"zero":0}']
  - args: -f paths.yaml.gotmpl template
    gives: ['default/a {"dot":{"b":1},"nils":[null,null,null,null]}']
  - args: -f bare.yaml --log-level WARN template
    gives: ['default/a {}']
  - args: -f unset.yaml list --output yaml
    stdout: ["a   \t         \tfalse  \ttrue     \tchart:echo,name:a,namespace:\t./echo\n"]
    stderr: [neither table nor json]
  - args: -f odd.yaml template
    gives: ['default/a {}']
    stderr: ['odd.yaml:1: an item of values must be', 'odd.yaml:6: missingFileHandler is "warn"', 'odd.yaml:7: cascade', 'timeout is negative', suppressOutputLineRegex]
  - args: -f odd.yaml destroy
    exit: 1
    stderr: ['use background, foreground or orphan']
    helmfile: needs a cluster to get that far
  - args: -f nested.yaml list
  - args: -f nested.yaml template
    exit: 1
  - args: -f nameless.yaml list --output json
    stdout: ['"version":"hi"']
    stderr: [has no name]
  - args: -f apis.yaml template
    stdout: ['has: true']
    stderr: [--kube-as-user in helmDefaults.args has no effect, --repository-cache in]
  - args: -f apis.yaml template --args=--release-name --output-dir-template out
    writes: {out/a/apis/templates/a.yaml: "---\n# Source: apis/templates/a.yaml\nhas: true\n"}
