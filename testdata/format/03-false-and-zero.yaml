about: False and zero override a base.
files:
  base.yaml: 'helmDefaults: {wait: true, timeout: 5, historyMax: 3}'
  helmfile.yaml: |
    bases: [base.yaml]
    helmDefaults: {wait: false, timeout: 7, historyMax: 0}
    releases: [{name: app, chart: ./echo}]
runs:
  - args: build
    stdout: ['wait: false', 'timeout: 7', 'historyMax: 0']
    helmfile: ignores both
