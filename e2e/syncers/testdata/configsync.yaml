# Shaped like Config Sync's CRD: identities are required, and columns read conditions by position.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcegroups.kpt.dev
spec:
  group: kpt.dev
  names: {kind: ResourceGroup, plural: resourcegroups}
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Reconciling, type: string, jsonPath: ".status.conditions[0].status"}
    - {name: Stalled, type: string, jsonPath: ".status.conditions[1].status"}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              resources:
                type: array
                items:
                  type: object
                  required: [group, kind, namespace, name]
                  properties:
                    group: {type: string}
                    kind: {type: string}
                    namespace: {type: string}
                    name: {type: string}
              subgroups:
                type: array
                items:
                  type: object
                  required: [namespace, name]
                  properties:
                    namespace: {type: string}
                    name: {type: string}
              descriptor:
                type: object
                properties:
                  type: {type: string}
                  revision: {type: string}
                  description: {type: string}
                  links:
                    type: array
                    items:
                      type: object
                      required: [description, url]
                      properties:
                        description: {type: string}
                        url: {type: string}
          status:
            type: object
            properties:
              observedGeneration: {type: integer, format: int64, default: 0}
              conditions:
                type: array
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
              resourceStatuses:
                type: array
                items:
                  type: object
                  required: [group, kind, namespace, name, status]
                  properties:
                    group: {type: string}
                    kind: {type: string}
                    namespace: {type: string}
                    name: {type: string}
                    status: {type: string}
                    sourceHash: {type: string}
                    strategy: {type: string}
                    actuation: {type: string}
                    reconcile: {type: string}
                    conditions:
                      type: array
                      items:
                        type: object
                        required: [type, status]
                        properties:
                          type: {type: string}
                          status: {type: string}
                          reason: {type: string}
                          message: {type: string}
                          lastTransitionTime: {type: string, format: date-time}
              subgroupStatuses:
                type: array
                items:
                  type: object
                  required: [namespace, name, status]
                  properties:
                    namespace: {type: string}
                    name: {type: string}
                    status: {type: string}
                    conditions:
                      type: array
                      items:
                        type: object
                        required: [type, status]
                        properties:
                          type: {type: string}
                          status: {type: string}
                          reason: {type: string}
                          message: {type: string}
                          lastTransitionTime: {type: string, format: date-time}
