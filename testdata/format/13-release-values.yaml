about: A release's values, from weakest to strongest, and the typing of set.
files:
  helmfile.yaml: |
    values: [{state: 1}]
    releases:
      - name: app
        chart: ./echo
        set:
          - {name: c, value: set}
          - {name: number, value: "12"}
          - {name: commas, value: "a,b"}
          - {name: list, values: [1, b]}
          - {name: text, file: note.txt}
        setString: [{name: string, value: 12}]
        env: [{name: fromEnv, value: COLOUR}]
        values: [{b: values, c: values, d: values}]
        valuesTemplate: [{a: template, b: template}]
  note.txt: hello
  more.yaml: '{c: flag, d: flag}'
runs:
  - args: template --values more.yaml --set number=13
    env: {COLOUR: red}
    gives: ['default/app {"a":"template","b":"values","c":"set","commas":"a,b","d":"flag","fromEnv":"red","list":[1,"b"],"number":13,"string":"12","text":"hello"}']
  - args: write-values --output-file-template out/{{.Release.Name}}.yaml
    writes: {out/app.yaml: "a: template\nb: values\nc: values\nd: values\n"}
  - args: explain c
    env: {COLOUR: red}
    stdout: ["c: \"set\"\n    set at helmfile.yaml:6\n    overrides \"values\" from helmfile.yaml:13\n"]
    never: [commas]
    helmfile: has no explain
