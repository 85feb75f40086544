about: commonLabels beat a release's own, and the built-in labels beat both.
files:
  helmfile.yaml: |
    commonLabels: {team: common}
    releases: [{name: app, namespace: web, chart: repo/nginx, labels: {team: own, name: mine}}]
runs:
  - args: list --output json
    stdout: ['[{"name":"app","namespace":"web","enabled":true,"installed":true,"labels":"chart:nginx,name:app,namespace:web,team:common","chart":"repo/nginx","version":""']
    stderr: ['the label team is "common", not "own"', 'the label name is "app", not "mine"']
  - args: list
    stdout: ["NAME\tNAMESPACE\tENABLED\tINSTALLED\tLABELS  ", "app \tweb      \ttrue   \ttrue     \tchart:nginx,name:app,namespace:web,team:common\trepo/nginx"]
  - args: -l team=common show-dag
    exit: 1
    stderr: ['has its own label team, which commonLabels overrides']
    helmfile: selects the release
  - args: -l team!=other show-dag
    stdout: [web/app]
