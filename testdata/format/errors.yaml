about: An error names the line that was written, also when it is found in rendered output.
files:
  loop.yaml.gotmpl: |
    values: [{names: [a, b, c]}]
    ---
    releases:
    {{- range .Values.names }}
      - name: {{ . }}
        chart: ./echo
        {{- if eq . "c" }}
        wait: {{ "maybe" }}
        {{- end }}
    {{- end }}
  secret.yaml.gotmpl: |
    repositories:
      - password: {{ env "PASSWORD" }}
  a.yaml: 'helmfiles: [b.yaml]'
  b.yaml: 'helmfiles: [a.yaml]'
  deep.yaml.gotmpl: 'helmfiles: [{path: deep.yaml.gotmpl, values: [{depth: {{ get "depth" 0 .Values | add1 }} }]}]'
  calls.yaml.gotmpl: '{{ define "again" }}{{ template "again" }}{{ end }}{{ template "again" }}'
  idle.yaml: |
    helmBinary: helm3
    releases: [{name: a, chart: ./echo, kubedogBurst: 5}, {name: b, chart: ./echo, kubedogBurst: 5}]
runs:
  - args: -f loop.yaml.gotmpl list
    exit: 1
    stderr: ['loop.yaml.gotmpl:8: wait must be true or false', 'line 8 of the rendered output: wait: maybe']
  - args: -f secret.yaml.gotmpl list
    env: {PASSWORD: '@hunter2'}
    exit: 1
    stderr: ['secret.yaml.gotmpl:2: not valid YAML', 'password: ***']
    never: [hunter2]
  - args: -f a.yaml list
    exit: 1
    stderr: [a.yaml -> b.yaml -> a.yaml]
    helmfile: has no limit on includes, and was not tried
  - args: -f deep.yaml.gotmpl list
    exit: 1
    stderr: [limit of 64 levels]
    helmfile: has no limit on includes, and was not tried
  - args: -f calls.yaml.gotmpl list
    exit: 1
    stderr: ['calls.yaml.gotmpl:1:', limit of 64 levels]
  - args: -f idle.yaml -b helm3 template --skip-cleanup
    gives: ['default/a {}', 'default/b {}']
    stderr: ['`helmBinary` has no effect', '`kubedogBurst` has no effect', --helm-binary has no effect, --skip-cleanup has no effect]
    helmfile: looks for helm3
