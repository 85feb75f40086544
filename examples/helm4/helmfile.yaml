# A release that needs Helm 4, for a function in its chart and for its post-renderer plugin:
#
#   export HELMRIGHT_HELM=4 HELM_PLUGINS=$PWD/plugins
#   helmright template
#   helmright apply
releases:
  - name: shop
    namespace: helm4-example
    chart: ./charts/shop
    values: [values.yaml]
    postRenderer: stamp
    postRendererArgs: [spring-sale]
