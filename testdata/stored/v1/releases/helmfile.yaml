releases:
  - {name: deployed, namespace: stored-releases, chart: ./app, cleanupNamespace: true, values: [{greeting: plain}]}
  - {name: failed, namespace: stored-releases, chart: ./app, cleanupNamespace: true}
  - {name: pending, namespace: stored-releases, chart: ./app, cleanupNamespace: true}
  - {name: first, namespace: stored-releases, chart: ./app, cleanupNamespace: true}
  - {name: suspended, namespace: stored-releases, chart: ./app, cleanupNamespace: true, values: [{greeting: new}]}
