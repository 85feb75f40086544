about: inherit appends lists and changes one release alone, while an anchor's merge is shallow.
files:
  helmfile.yaml: |
    templates:
      app: &app {chart: ./echo, namespace: web, installed: true, values: [{a: 1, b: 1}]}
    releases:
      - {name: heir, namespace: own, values: [{b: 2}], inherit: [{template: app}]}
      - {name: except, inherit: [{template: app, except: [values]}]}
      - {<<: *app, name: merged, values: [{b: 2}]}
      - {<<: *app, name: "off", installed: false}
  except.yaml: |
    templates: {app: {chart: ./echo}}
    releases: [{name: a, inherit: [{template: app, except: [chart]}]}]
  cycle.yaml: |
    templates: {a: {inherit: [{template: b}]}, b: {inherit: [{template: a}]}}
    releases: [{name: a, chart: ./echo, inherit: [{template: a}]}]
  default.yaml: |
    templates: {app: {chart: ./echo, values: [{a: 1, b: 1}]}, big: {values: [{b: 2}]}}
    defaultInherit: app
    releases: [{name: a, inherit: [{template: big}]}, {name: b, inherit: [{template: app, except: [values]}]}]
  leak.yaml: |
    templates: {app: {chart: ./echo, installed: false}}
    releases:
      - {name: before, inherit: [{template: app}]}
      - {name: override, installed: true, inherit: [{template: app}]}
      - {name: after, inherit: [{template: app}]}
  ignored.yaml: |
    templates: {app: {chart: ./echo, installed: true}}
    releases: [{name: a, installed: false, inherit: [{template: app}]}]
  rendered.yaml: |
    templates: {app: {chart: ./echo, installedTemplate: '{{ eq .Release.Name "same" }}'}}
    defaultInherit: app
    releases:
      - {name: override, installedTemplate: '{{ true }}'}
      - {name: same}
      - {name: differs}
  handler.yaml: |
    templates: {app: {chart: ./echo, missingFileHandler: Error}}
    releases:
      - {name: override, missingFileHandler: Debug, inherit: [{template: app}]}
      - {name: after, values: [absent.yaml], inherit: [{template: app}]}
runs:
  - args: -f leak.yaml template
    exit: 1
    stderr: ['leak.yaml:5: release after has `installed: false` as it is written, but helmfile takes it as true']
    never: ['leak.yaml:3', 'leak.yaml:4']
    helmfile: changes the template, and so installs the later release
  - args: -f leak.yaml -l name!=after template
    gives: ['default/override {}']
  - args: -f ignored.yaml template
    exit: 1
    stderr: ['take `installed` out of the template']
    helmfile: ignores the false
  - args: -f rendered.yaml template
    exit: 1
    stderr: ['rendered.yaml:6']
    never: ['rendered.yaml:4', 'rendered.yaml:5']
    helmfile: changes the template
  - args: -f handler.yaml template
    exit: 1
    stderr: [there is no values file absent.yaml]
    helmfile: changes the template
  - args: template
    gives: ['own/heir {"a":1,"b":2}', 'web/except {}', 'web/merged {"b":2}']
  - args: -f except.yaml template
    exit: 1
    stderr: [must be one of labels]
  - args: -f cycle.yaml template
    exit: 1
    stderr: [a -> b -> a]
  - args: -f default.yaml template
    gives: ['default/a {"a":1,"b":2}', 'default/b {}']
