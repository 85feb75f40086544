image:
  repository: example.test/shop/api
  tag: latest
replicas: 1
