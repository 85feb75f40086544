about: A file for helmfile 0.x is never deployed with its braces, and the output of build can be read again.
files:
  inline.yaml: |
    environments: {default: {values: [{a: 1}]}}
    releases:
      - {name: a, chart: ./echo, values: [{a: '{{ .Values.a }}'}]}
  hook.yaml: |
    environments: {default: {}}
    releases:
      - {name: a, chart: ./echo, hooks: [{events: [presync], command: echo, args: ['{{`{{ .Event.Name }}`}}']}]}
  later.yaml: |
    environments: {default: {values: [{a: 1}]}}
    templates: {t: &t {chart: ./echo, valuesTemplate: [{a: '{{ .Values.a }}'}]}}
    releases: # {{ not an action }}
      - {<<: *t, name: 'a{{ .Values.a }}', hooks: [{events: [presync], command: echo, args: ['{{ .Event.Name }}']}]}
  tiller.yaml: 'helmDefaults: {tillerless: true}'
  base.yaml: 'releases: [{name: a, chart: ./echo}]'
  built.yaml: |
    filepath: helmfile.yaml
    bases: [base.yaml]
    environments: {default: {}}
    releases: [{name: a, chart: ./echo, values: [{text: '{{ for tpl }}'}]}]
    renderedvalues: {}
runs:
  - args: -f inline.yaml template
    exit: 1
    stderr: ['inline.yaml:3: nothing renders', .gotmpl]
  - args: -f hook.yaml template
    exit: 1
    stderr: ['hook.yaml:3: nothing renders']
  - args: -f later.yaml template
    gives: ['default/a1 {"a":"1"}']
    helmfile: refuses environments and releases in one part
  - args: -f tiller.yaml template
    exit: 1
    stderr: [only Helm 2 needed it]
  - args: -f built.yaml template
    gives: ['default/a {"text":"{{ for tpl }}"}']
    helmfile: refuses environments and releases in one part
