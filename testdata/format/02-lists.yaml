about: A later part may not replace the releases, while bases and YAML documents append to them.
files:
  base.yaml: 'releases: [{name: base, chart: ./echo}]'
  parts.yaml: |
    bases: [base.yaml]
    ---
    releases: [{name: own, chart: ./echo}]
  joined.yaml: |
    bases: [base.yaml]
    releases: [{name: own, chart: ./echo}]
  documents.yaml: |
    releases: [{name: one, chart: ./echo}]
    --- # not a cut
    releases: [{name: two, chart: ./echo}]
  emptied.yaml: |
    releases: [{name: one, chart: ./echo}]
    ---
    releases: []
runs:
  - args: -f parts.yaml template
    exit: 1
    helmfile: drops the first list
    stderr: ['parts.yaml:3: this `releases` list replaces the one at base.yaml:1']
  - args: -f joined.yaml template
    gives: ['default/base {}', 'default/own {}']
  - args: -f documents.yaml template
    gives: ['default/one {}', 'default/two {}']
  - args: -f emptied.yaml template
    gives: ['default/one {}']
