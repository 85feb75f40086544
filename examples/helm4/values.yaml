# Helm 4 merges every document of a values file. Helm 3 reads only the first.
settings:
  currency: EUR
---
settings:
  pageSize: 50
