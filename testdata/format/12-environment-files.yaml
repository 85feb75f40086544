about: An environment's file cannot read the one before it, unless the strategy is fallback.
files:
  helmfile.yaml.gotmpl: |
    environments:
      default: {values: [first.yaml, second.yaml.gotmpl]}
      {{ if eq .Environment.Name "fallback" }}
      fallback: {mergeStrategy: fallback, values: [first.yaml, second.yaml.gotmpl]}
      {{ end }}
    ---
    releases: [{name: app, chart: ./echo, values: [{{ toJson .Values }}]}]
  first.yaml: 'a: first'
  second.yaml.gotmpl: '{a: second, saw: {{ get "a" "nothing" .Values }} }'
runs:
  - args: template
    gives: ['default/app {"a":"second","saw":"nothing"}']
  - args: -e fallback template
    gives: ['default/app {"a":"first","saw":"first"}']
