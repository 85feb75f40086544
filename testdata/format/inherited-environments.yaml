about: An inherited environment keeps its layers, and under fallback the first value that is not null wins.
files:
  all.gotmpl: '{{ toJson .Values }}'
  context.gotmpl: 'seen: {{ .Environment.KubeContext }} {{ .Release.KubeContext }}'
  parent.yaml: |
    environments: {default: {values: [{a: parent, b: parent}]}}
    ---
    helmfiles: [{path: child.yaml, inherits: [environments]}]
  child.yaml: |
    environments: {default: {values: [{b: child, c: child, list: [1, 2]}]}}
    ---
    releases: [{name: a, chart: ./echo, values: [all.gotmpl]}]
  contexts.yaml: |
    environments: {default: {kubeContext: east}}
    ---
    helmDefaults: {kubeContext: west}
    helmfiles: [{path: sees.yaml, inherits: [environments, helmDefaults]}]
  sees.yaml: 'releases: [{name: a, chart: ./echo, values: [context.gotmpl]}]'
  base.yaml: 'environments: {default: {values: [{a: base, d: base}]}}'
  layers/1.yaml: '{a: first, b: null, "off": false, list: [null, 9]}'
  layers/2.yaml.gotmpl: '{a: second, b: {{ .Values.a }}, "off": true, list: [1, 2]}'
  fallback.yaml: |
    bases: [base.yaml]
    environments: {default: {mergeStrategy: fallback, values: [layers/*]}}
    ---
    releases: [{name: a, chart: ./echo, values: [all.gotmpl]}]
  excused.yaml: |
    missingFileHandler: Warn
    environments: {default: {secrets: [absent.yaml]}}
    ---
    releases: [{name: a, chart: ./echo}]
  forgotten.yaml.gotmpl: |
    environments: {test: {values: [{a: 1}]}, live: {values: [{a: 2}]}}
    ---
    releases: [{name: a{{ .Values.a }}, chart: ./echo}]
  empty/notes.txt: ''
runs:
  - args: -f parent.yaml --state-values-set c=flag,list[1]=7 template
    gives: ['default/a {"a":"parent","b":"child","c":"flag","list":[1,7]}']
  - args: -f contexts.yaml template
    gives: ['default/a {"seen":"east west"}']
  - args: -f contexts.yaml --kube-context north template
    gives: ['default/a {"seen":"east north"}']
  - args: -f fallback.yaml template
    gives: ['default/a {"a":"first","b":"first","d":"base","list":[1,9],"off":false}']
  - args: -f excused.yaml template
    gives: ['default/a {}']
  - args: -f forgotten.yaml.gotmpl template
    exit: 1
    stderr: ['with -e: live, test']
  - args: -f empty template
    exit: 3
