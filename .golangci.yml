version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    funlen:
      lines: 70
      statements: -1
    lll:
      line-length: 140
    gocognit:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^os\.(Chdir|Setenv|Unsetenv|Clearenv)$
          msg: runs share a process, so leave its working directory and environment alone
        - pattern: ^(fmt\.Print.*|log\.Fatal.*|print|println)$
          msg: write to the run's streams or its logger, which mask secrets
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: unreachable-code

    # Imports run one way: spec <- source, kube, ui <- helmfile, helm <- deploy <- command <- cli.
    depguard:
      rules:
        public-report:
          files: ["**/pkg/report/*.go", "!$test"]
          allow: [$gostd]
        spec:
          files: ["**/pkg/internal/{spec,once,phrase,atomicfile}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/helmfile, desc: the vocabulary builds on no layer}
            - {pkg: github.com/helmright/helmright/pkg/internal/source, desc: the vocabulary builds on no layer}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube, desc: the vocabulary builds on no layer}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/, desc: the vocabulary builds on no layer}
            - {pkg: github.com/helmright/helmright/pkg/internal/deploy, desc: the vocabulary builds on no layer}
            - {pkg: github.com/helmright/helmright/pkg/internal/ui, desc: the vocabulary builds on no layer}
            - {pkg: k8s.io, desc: the vocabulary builds on no layer}
        pure:
          files: ["**/pkg/internal/{deploy/decide,deploy/objects,helm/change,kube/manifest,kube/drift,ui,ui/diff,redact}/*.go", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/kube$, desc: this package talks to no cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm$, desc: this package talks to no cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/action, desc: this package talks to no cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/render, desc: this package talks to no cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/storage, desc: this package talks to no cluster}
            - {pkg: k8s.io/client-go/rest, desc: this package talks to no cluster}
            - {pkg: k8s.io/client-go/dynamic, desc: this package talks to no cluster}
            - {pkg: k8s.io/client-go/kubernetes$, desc: this package talks to no cluster}
        plain-plan:
          files: ["**/pkg/internal/{deploy/plan,deploy/check,deploy/objects,helm/change}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - k8s.io/apimachinery/pkg/apis/meta/v1/unstructured
            - github.com/helmright/helmright/pkg/report
            - github.com/helmright/helmright/pkg/internal/deploy/decide
            - github.com/helmright/helmright/pkg/internal/deploy/objects
            - github.com/helmright/helmright/pkg/internal/deploy/plan$
            - github.com/helmright/helmright/pkg/internal/helm/change
            - github.com/helmright/helmright/pkg/internal/helm/render
            - github.com/helmright/helmright/pkg/internal/helm/storage
            - github.com/helmright/helmright/pkg/internal/kube/manifest
            - github.com/helmright/helmright/pkg/internal/phrase
            - github.com/helmright/helmright/pkg/internal/source/charts
            - github.com/helmright/helmright/pkg/internal/spec
        inputs:
          files: ["**/pkg/internal/{helmfile,source}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/kube$, desc: inputs are read without a cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/apply, desc: inputs are read without a cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/lease, desc: inputs are read without a cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/suspension, desc: inputs are read without a cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/wait$, desc: inputs are read without a cluster}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/, desc: inputs are read without a cluster}
        kube:
          files: ["**/pkg/internal/kube/**", "!$test"]
          list-mode: lax
          allow: [github.com/helmright/helmright/pkg/internal/helm/change]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/, desc: kube knows nothing of Helm}
            - {pkg: github.com/helmright/helmright/pkg/internal/source, desc: kube knows nothing of Helm}
            - {pkg: helm.sh/helm, desc: kube knows nothing of Helm}
        ui:
          files: ["**/pkg/internal/ui/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/helmfile, desc: ui sees only the report}
            - {pkg: github.com/helmright/helmright/pkg/internal/source, desc: ui sees only the report}
        below-ui:
          files: ["**/pkg/internal/{helm,kube,redact}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/ui, desc: nothing that reaches a cluster prints}
        planner:
          files: ["**/pkg/internal/deploy/{planner,planfile,query}/*.go", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/apply, desc: planning cannot write}
            - {pkg: github.com/helmright/helmright/pkg/internal/helm/action, desc: planning cannot write}
            - {pkg: github.com/helmright/helmright/pkg/internal/kube/lease, desc: planning cannot write}
            - {pkg: github.com/helmright/helmright/pkg/internal/deploy/execute, desc: planning cannot write}
        layers:
          files: ["**/pkg/internal/{spec,helmfile,source,kube,helm,redact,ui}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/deploy, desc: only the layers above build on it}
            - {pkg: github.com/helmright/helmright/pkg/internal/inspect, desc: only the layers above build on it}
        top:
          files: ["**/pkg/internal/**", "!**/pkg/internal/{command,dev}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/command, desc: only command knows the command line}
            - {pkg: github.com/helmright/helmright/pkg/cli, desc: only command knows the command line}
            - {pkg: github.com/spf13/cobra, desc: only command knows the command line}
        file-format:
          files: ["**/pkg/internal/{kube,helm,deploy,source,ui}/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/helmfile$, desc: the file format stops at helmfile; take a spec.Release}
        helm:
          files: [$all, "!**/pkg/internal/{helm,source/charts,dev}/**", "!$test"]
          list-mode: lax
          allow: [helm.sh/helm/v3/pkg/strvals]
          deny:
            - {pkg: helm.sh/helm, desc: Helm's types stay inside helm and source/charts}
        backends:
          files: ["**/pkg/internal/**", "!**/pkg/internal/source/{secrets/stores,remote/getter}/**", "!$test"]
          list-mode: lax
          allow: [github.com/helmfile/vals/pkg/expansion]
          deny:
            - {pkg: github.com/getsops/sops, desc: it makes every link slow; cli injects its wrapper}
            - {pkg: github.com/helmfile/vals, desc: it makes every link slow; cli injects its wrapper}
            - {pkg: github.com/hashicorp/go-getter, desc: it makes every link slow; cli injects its wrapper}
        tracing:
          files: ["**/pkg/internal/**", "!**/pkg/internal/tracing/exporter/**", "!$test"]
          deny:
            - {pkg: go.opentelemetry.io, desc: it makes every link slow; cli injects its wrapper}
        test-support:
          files: [$all, "!**/pkg/internal/dev/**", "!$test"]
          deny:
            - {pkg: github.com/helmright/helmright/pkg/internal/dev, desc: it is no part of the product}
            - {pkg: sigs.k8s.io/controller-runtime, desc: it is no part of the product}

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests may reach a complexity of 30.
      - {path: _test\.go, linters: [gocognit], text: 'complexity (2\d|30) '}
      - {path: pkg/internal/dev/, linters: [forbidigo]}
