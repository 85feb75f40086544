settings:
  currency: USD
  pageSize: 20
