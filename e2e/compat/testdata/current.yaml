{apiVersion: apps/v1, kind: ControllerRevision, metadata: {namespace: shop, name: web}}
