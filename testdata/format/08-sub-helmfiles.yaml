about: A sub-helmfile gets only its entry's values, and the command line's selectors unless it has its own.
files:
  helmfile.yaml: |
    values: [{parent: 1}]
    helmfiles:
      - {path: sub.yaml.gotmpl, values: [{given: 1}]}
      - {path: other.yaml, selectors: [tier=db]}
  sub.yaml.gotmpl: |
    environments: {default: {values: [{given: 0, own: 1}]}}
    ---
    releases: [{name: sub, chart: ./echo, values: [{{ toJson .Values }}]}]
  other.yaml: 'releases: [{name: db, chart: ./echo, labels: {tier: db}}, {name: web, chart: ./echo}]'
  inherits.yaml: |
    values: [{parent: 1}]
    commonLabels: {team: a}
    templates: {app: {chart: ./echo}}
    helmfiles: [{path: heir.yaml.gotmpl, inherits: [environments, commonLabels, templates]}]
  heir.yaml.gotmpl: 'releases: [{name: heir, inherit: [{template: app}], values: [{{ toJson .Values }}]}]'
runs:
  - args: --state-values-set cli=1 template
    gives: ['default/sub {"given":1,"own":1}', 'default/db {}']
  - args: -l name=web template
    gives: ['default/db {}']
  - args: -l tier=web template
    exit: 3
  - args: -l name=web template
    env: {HELMFILE_EXPERIMENTAL: explicit-selector-inheritance}
    gives: ['default/sub {"given":1,"own":1}', 'default/db {}']
  - args: -f inherits.yaml -l team=a template
    gives: ['default/heir {"parent":1}']
