about: State values, from weakest to strongest.
files:
  helmfile.yaml.gotmpl: |
    values: [{a: top, b: top, c: top, d: top}]
    environments: {default: {values: [{b: env, c: env, d: env}]}}
    ---
    releases: [{name: app, chart: ./echo, values: [{all: {{ toJson .Values }}, env: {{ toJson .Environment.Values }} }]}]
  file.yaml: '{c: file, d: file}'
  env.yaml: 'environments: {default: {values: [{c: env}]}}'
  last.yaml: |
    bases: [env.yaml]
    releases: [{name: app, chart: ./echo, valuesTemplate: [{c: '{{ .Values.c }}'}]}]
  closed.yaml: |
    bases: [env.yaml]
    releases: [{name: app, chart: ./echo, valuesTemplate: [{c: '{{ .Values.c }}'}]}]
    ---
runs:
  - args: -f last.yaml --state-values-file file.yaml template
    exit: 1
    stderr: ["last.yaml:1: the environment's values would beat those given to this file"]
    helmfile: lets them
  - args: -f closed.yaml --state-values-file file.yaml template
    gives: ['default/app {"c":"file"}']
    never: [Warning]
  - args: --state-values-file file.yaml --state-values-set d=set template
    gives: ['default/app {"all":{"a":"top","b":"env","c":"file","d":"set"},"env":{"b":"env","c":"file","d":"set"}}']
  - args: --state-values-set d=set print-env
    stdout: ["name: default\nvalues:\n  a: top\n  b: env\n  c: env\n  d: set\n"]
  - args: print-env --output json
    stdout: ["\"name\": \"default\",\n    \"values\": {\n      \"a\": \"top\","]
