namespace: shop
# To promote a version, copy this line from staging.yaml.
apiTag: 1.7.2
replicas: 3
preview: false
