repositories:
  - name: team
    url: https://charts.example.com

helmDefaults:
  # The Job has RBAC permissions in this one namespace, which exists already.
  createNamespace: false

releases:
  - name: api
    namespace: shop
    chart: team/app
    version: 1.0.0
    values:
      - greeting: Hello
        migrate: true
