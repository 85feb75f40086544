repositories:
  - {name: shop, url: "http://charts.example.test"}
releases:
  - {name: web, chart: shop/app, version: ^1.0.0}
