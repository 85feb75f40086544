about: What helmfile passes over in silence stops the run, and commands that only describe the files warn.
files:
  hooks.yaml: |
    releases:
      - {name: good, chart: ./echo}
      - {name: event, chart: ./echo, hooks: [{events: [pre-uninstall], command: backup}]}
      - {name: both, chart: ./echo, hooks: [{events: [presync], command: backup, kubectlApply: {filename: x}}]}
  keys.yaml: |
    releases:
      - name: a
        chart: ./echo
        trackMode: kubdog
        hooks: [{events: [presync], kubectlApply: {filename: x, namespace: y}}]
  set.yaml: |
    values: [{tag: ""}]
    releases:
      - {name: empty, chart: ./echo, set: [{name: a, value: ""}]}
      - {name: file, chart: ./echo, setString: [{name: a, file: set.yaml}]}
      - {name: rendered, chart: ./echo, setTemplate: [{name: a, value: '{{ .Values.tag }}'}]}
  set.yaml.gotmpl: 'releases: [{name: a, chart: ./echo, set: [{name: a, value: {{ env "UNSET" | quote }} }]}]'
  encrypted.yaml: '{a: "ENC[AES256_GCM,data:AA==]", sops: {mac: "ENC[AES256_GCM,data:AA==]", version: 3.9.0}}'
  plain.yaml: '{sops: {version: 3.9.0}, mask: "***"}'
  sops.yaml: 'releases: [{name: a, chart: ./echo, values: [encrypted.yaml]}, {name: b, chart: ./echo, values: [plain.yaml]}]'
  two.yaml: "a: 1\n---\nb: 2\n"
  secret.yaml: 'releases: [{name: a, chart: ./echo, secrets: [{password: open-sesame}]}]'
  built.yaml: 'releases: [{name: a, chart: ./echo, values: [{urls: ["db://me:***helmright-masked***@db"]}]}]'
  parts.yaml: |
    environments: {test: {}}
    helmfiles: [sops.yaml]
    ---
    helmfiles: [set.yaml]
  base.yaml: 'releases: [{name: base, chart: ./echo}]'
  twice.yaml: |
    bases: [base.yaml]
    ---
    bases: [base.yaml]
    releases: [{name: own, chart: ./echo}]
  failed.yaml: 'releases: [{name: lost, chart: ./absent}, {name: a, chart: ./echo}]'
  unrendered.yaml: 'environments: {default: {values: ["{{ .Environment.Name }}.yaml"]}}'
runs:
  - args: -f hooks.yaml template
    exit: 1
    stderr: ['hooks.yaml:3: there is no event "pre-uninstall"', "hooks.yaml:4: this hook's command would never run"]
    helmfile: passes over both
  - args: -f hooks.yaml -l name=good template
    gives: ['default/good {}']
  - args: -f hooks.yaml list
    stderr: ['apply would stop: hooks.yaml:3']
  - args: -f keys.yaml template
    exit: 1
    stderr: ['keys.yaml:4: trackMode', 'keys.yaml:5: the key "namespace" in kubectlApply']
    helmfile: passes over both
  - args: -f set.yaml template
    exit: 1
    stderr: ['set.yaml:3: a: an empty value would drop the item', 'set.yaml:4: a: setString would drop']
    helmfile: drops the items
  - args: -f set.yaml -l name=rendered template
    gives: ['default/rendered {}']
  - args: -f set.yaml.gotmpl template
    gives: ['default/a {}']
    stderr: [a is not set at all]
  - args: -f sops.yaml template
    exit: 1
    stderr: ['encrypted.yaml is encrypted with sops', 'under `secrets`']
    never: [plain.yaml]
    helmfile: deploys the ciphertext
  - args: -f base.yaml --state-values-file two.yaml template
    exit: 1
    stderr: [two.yaml has several YAML documents]
    helmfile: reads the first
  - args: -f secret.yaml build --embed-values
    stdout: ['***helmright-masked***']
    never: [open-sesame]
    helmfile: prints secrets
  - args: -f built.yaml template
    exit: 1
    stderr: [build --show-secrets]
    helmfile: masks nothing
  - args: -f parts.yaml -e test template
    exit: 1
    stderr: ['parts.yaml:4: this `helmfiles` list replaces the one at parts.yaml:2']
    helmfile: drops the first list
  - args: -f twice.yaml template
    gives: ['default/base {}', 'default/own {}']
  - args: -f failed.yaml --allow-failed-releases template
    exit: 1
    gives: ['default/a {}']
    stderr: [release lost]
  - args: -f unrendered.yaml list
    exit: 1
    stderr: [HELMFILE_RENDER_YAML]
