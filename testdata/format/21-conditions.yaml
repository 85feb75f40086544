about: A false condition ignores a release; list shows it, and those to uninstall.
files:
  helmfile.yaml: |
    values: [{a: {enabled: true}, b: {enabled: false}, c: {enabled: "true"}, d: {}}]
    releases:
      - {name: a, chart: ./echo, condition: a.enabled}
      - {name: b, chart: ./echo, condition: b.enabled}
      - {name: c, chart: ./echo, condition: c.enabled}
      - {name: d, chart: ./echo, condition: d.enabled}
      - {name: e, chart: ./echo, installed: false}
  parent.yaml: 'releases: [{name: a, chart: ./echo}, {name: b, chart: ./echo, condition: b.enabled}]'
  ending.yaml: 'releases: [{name: a, chart: ./echo, condition: a.on}]'
  literal.yaml: |
    releases:
      - {name: a, chart: ./echo, condition: "false"}
      - {name: b, chart: ./echo, conditionTemplate: '{{ eq .Release.Name "b" }}'}
runs:
  - args: template
    gives: ['default/a {}']
  - args: list --output json
    stdout: ['"name":"b","namespace":"","enabled":false,"installed":true', '"name":"e","namespace":"","enabled":true,"installed":false']
  - args: -l name=b list
    exit: 3
  - args: -f parent.yaml -l name=a template
    exit: 1
    stderr: ['needs a map "b"']
  - args: -f ending.yaml template
    exit: 1
  - args: -f literal.yaml template
    gives: ['default/b {}']
