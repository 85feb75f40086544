namespace: shop-staging
apiTag: 1.8.0
replicas: 1
preview: true
