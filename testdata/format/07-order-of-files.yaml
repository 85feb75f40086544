about: Included files run in order before their parent; those of a folder have no order unless asked.
files:
  helmfile.d/1.yaml: 'releases: [{name: one, chart: ../echo}]'
  helmfile.d/2.yml: 'releases: [{name: two, chart: ../echo}]'
  helmfile.d/notes.txt: not a release file
  helmfile.yaml: |
    helmfiles: [apps/z.yaml, 'apps/a*.yaml']
    releases: [{name: parent, chart: ./echo}]
  apps/z.yaml: 'releases: [{name: z, chart: ../echo}]'
  apps/a2.yaml: 'releases: [{name: a2, chart: ../echo}]'
  apps/a1.yaml: 'releases: [{name: a1, chart: ../echo}]'
runs:
  - args: template
    exit: 1
    stderr: [helmfile.yaml and helmfile.d]
  - args: -f helmfile.yaml template
    gives: ['default/z {}', 'default/a1 {}', 'default/a2 {}', 'default/parent {}']
  - args: -f helmfile.d --sequential-helmfiles template
    gives: ['default/one {}', 'default/two {}']
  - args: -f helmfile.d show-dag
    stdout: ["1     one\n1     two\n"]
    helmfile: prints a table for each file
  - args: -f helmfile.d --sequential-helmfiles show-dag
    stdout: ["1     one\n2     two\n"]
    helmfile: prints a table for each file
  - args: -f - template
    stdin: 'releases: [{name: piped, chart: ./echo}]'
    gives: ['default/piped {}']
