about: Fields are trimmed and read as booleans, and patches and post-renderer arguments are templates.
files:
  helmfile.yaml: |
    templates: {t: {setString: [{name: dropped, value: "1"}]}}
    releases:
      - {name: " a ", namespace: "ns ", chart: " ./echo", conditionTemplate: "yes", inherit: [{template: t, except: [setString]}]}
      - {name: b, chart: ./echo, conditionTemplate: "{{ if false }}true{{ end }}"}
      - {name: c, chart: ./echo, condition: "FALSE"}
  newline.yaml: |
    values: [{text: "\n\nx\n"}]
    releases: [{name: a, chart: ./echo, values: [all.gotmpl]}]
  all.gotmpl: '{{ toYaml .Values }}'
  args.yaml: |
    helmDefaults:
      postRenderer: sh
      postRendererArgs: [-c, 'cat; echo "# $0/$#"', '{{ .Release.Name }}', '{{ "" }}']
    releases:
      - {name: a, chart: ./echo}
      - {name: b, chart: ./echo, postRendererArgs: [-c, 'cat; echo "# own $0"', '{{ upper .Release.Name }}']}
  objects/map.yaml: '{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}'
  patch.gotmpl: '{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {seen: {{ .Values.db.a }}-{{ .Values.db.b }} }}'
  patched.yaml: |
    values: [{db: {a: state, b: state}}]
    releases: [{name: a, chart: ./objects, values: [{db: {b: own}}], strategicMergePatches: [patch.gotmpl]}]
  100%s.yaml.gotmpl: "releases:\n{{ nowhere }}"
  50%d.yaml.gotmpl: "releases:\n{{ .Values.nowhere }}"
  twins.yaml: 'releases: [{name: a, chart: ./echo, kubeContext: east}, {name: a, chart: ./echo, kubeContext: "arn:west/1"}]'
runs:
  - args: template
    gives: ['ns/a {}']
  - args: -f newline.yaml template
    gives: ['default/a {"text":"\n\nx\n"}']
  - args: -f args.yaml template
    stdout: ['# a/0', '# own B']
  - args: -f patched.yaml template
    stdout: ['seen: state-own']
    helmfile: needs kustomize
  - args: -f 100%s.yaml.gotmpl template
    exit: 1
    stderr: ['100%s.yaml.gotmpl:2: function "nowhere" not defined']
    never: ['%!']
  - args: -f 50%d.yaml.gotmpl template
    exit: 1
    stderr: ['50%d.yaml.gotmpl:2: <.Values.nowhere>']
    never: ['%!']
  - args: -f twins.yaml template --output-dir out
    stderr: [-a-east/, -a-arn_west_1/]
    helmfile: writes both into one folder
  - args: -f twins.yaml template --output-dir-template out
    exit: 1
    stderr: [would both go to]
    helmfile: writes both into one folder
