about: prepare and cleanup fire on read-only commands, without a shell, in the file's folder.
files:
  app/helmfile.yaml: |
    hooks:
      - events: [prepare, cleanup, presync]
        command: sh
        args: [-c, 'echo "$0" >> log', 'file {{ .Event.Name }} {{ .HelmfileCommand }}']
    releases:
      - name: app
        chart: ../echo
        values: [made.yaml]
        hooks:
          - events: [prepare, presync, cleanup]
            command: sh
            args: [-c, 'echo "$0" >> log', '{{ .Release.Name }} {{ .Event.Name }} $HOME; {{ .Event.Error }}']
          - {events: [prepare], command: sh, args: [-c, 'echo "made: 1" > made.yaml; echo said'], showlogs: true}
  failing.yaml: |
    releases:
      - name: app
        chart: ./echo
        hooks: [{events: [prepare], command: sh, args: [-c, 'echo broken; exit 7']}]
runs:
  - args: -f app/helmfile.yaml template
    gives: ['default/app {"made":1}']
    stderr: ['prepare hook sh: said', presync never fires a top-level hook]
    writes:
      app/log: "file prepare template\napp prepare $HOME; <nil>\napp cleanup $HOME; <nil>\nfile cleanup template\n"
  - args: -f failing.yaml template
    exit: 1
    stderr: ['failing.yaml:4', exit status 7, broken]
