about: HCL state values refer to each other, override by helmfile's rules, and name their mistakes.
files:
  all.gotmpl: '{{ toJson .Values }}'
  helmfile.yaml: |
    environments:
      default: {values: [a.hcl, b.hcl, {size: yaml, db: {user: yaml}}]}
      fallback: {mergeStrategy: fallback, values: [a.hcl, b.hcl, {size: yaml}]}
    ---
    releases: [{name: a, chart: ./echo, values: [all.gotmpl]}]
  a.hcl: |
    locals {
      host = "${local.stem}-1"
      stem = "db"
    }
    values {
      db    = { host = local.host, ports = [1, 2] }
      size  = 1
      twice = hv.size * 2
      kept  = upper("kept")
    }
  b.hcl: |
    values {
      db   = { ports = [for p in [3] : p + hv.size] }
      size = 4
      kept = null
    }
  plain.yaml: 'releases: [{name: a, chart: ./echo, values: [all.gotmpl]}]'
  release.yaml: 'releases: [{name: a, chart: ./echo, values: [b.hcl]}]'
  net.hcl: 'values { net = try(cidrsubnet("10.1.0.0/16", 8, 2), "none") }'
  cycle.hcl: "values {\n  a = hv.b\n  b = hv.a\n}\n"
  bare.hcl: "values {\n  a = word\n}\n"
  whole.hcl: "locals { a = 1 }\nvalues {\n  all = local\n  one = local[\"a\"]\n}\n"
  outside.hcl: 'a = 1'
runs:
  - args: template
    gives: ['default/a {"db":{"host":"db-1","ports":[7],"user":"yaml"},"kept":"KEPT","size":4,"twice":8}']
  - args: -e fallback template
    gives: ['default/a {"db":{"host":"db-1","ports":[7]},"kept":"KEPT","size":"yaml","twice":8}']
  - args: -f plain.yaml --state-values-file net.hcl template
    gives: ['default/a {"net":"10.1.2.0/24"}']
  - args: -f plain.yaml --state-values-file cycle.hcl template
    exit: 1
    stderr: ['cycle.hcl:2', hv.a -> hv.b -> hv.a]
  - args: -f plain.yaml --state-values-file bare.hcl template
    exit: 1
    stderr: ['bare.hcl:2', put text in double quotes]
  - args: -f plain.yaml --state-values-file outside.hcl template
    exit: 1
    stderr: ['outside.hcl:1', '`values` or `locals` block']
  - args: -f release.yaml template
    exit: 1
    stderr: [serves only for state values]
  - args: -f plain.yaml --state-values-file whole.hcl template
    gives: ['default/a {"all":{"a":1},"one":1}']
