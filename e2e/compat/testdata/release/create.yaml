apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  name: shop
  namespace: shop
spec:
  descriptor:
    revision: 4f2a9c1
  resources:
  - group: apps
    kind: ControllerRevision
    name: web
    namespace: shop
