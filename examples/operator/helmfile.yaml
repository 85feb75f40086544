helmDefaults:
  wait: true
  # Give up on a pod that has been crashing, or unable to start, for a minute.
  failAfter: 60

releases:
  - name: operator
    namespace: operator-example
    chart: ./charts/operator

  - name: database
    namespace: operator-example
    chart: ./charts/database
    needs: [operator-example/operator]
    waitFor:
      - {kind: Database, for: condition=Ready}
      # The operator makes this Secret, not the chart, so the rule gives its exact name.
      - {kind: Secret, name: orders-credentials, for: create}

  - name: app
    namespace: operator-example
    chart: ./charts/app
    needs: [operator-example/database]
