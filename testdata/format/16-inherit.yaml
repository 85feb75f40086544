about: inherit appends lists and cannot switch things off, while an anchor's merge is shallow.
files:
  helmfile.yaml: |
    templates:
      app: &app {chart: ./echo, namespace: web, installed: true, values: [{a: 1, b: 1}]}
    releases:
      - {name: heir, namespace: own, installed: false, values: [{b: 2}], inherit: [{template: app}]}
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
  handler.yaml: |
    templates: {app: {chart: ./echo, missingFileHandler: Error}}
    releases:
      - {name: override, missingFileHandler: Debug, inherit: [{template: app}]}
      - {name: after, values: [absent.yaml], inherit: [{template: app}]}
runs:
  - args: -f leak.yaml template
    gives: ['default/override {}', 'default/after {}']
    stderr: ['leak.yaml:5: this release gets `installed: true`, not `false`']
    never: ['leak.yaml:3', 'leak.yaml:4']
  - args: -f handler.yaml template
    gives: ['default/override {}', 'default/after {}']
  - args: template
    gives: ['own/heir {"a":1,"b":2}', 'web/except {}', 'web/merged {"b":2}']
    stderr: ['helmfile.yaml:4: `installed: false` is ignored']
  - args: -f except.yaml template
    exit: 1
    stderr: [must be one of labels]
  - args: -f cycle.yaml template
    exit: 1
    stderr: [a -> b -> a]
  - args: -f default.yaml template
    gives: ['default/a {"a":1,"b":2}', 'default/b {}']
