repo:
  namespace: collshim
  api: v2.0
