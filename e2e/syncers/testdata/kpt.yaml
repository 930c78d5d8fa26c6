# Shaped like kpt's CRD: identities and observedGeneration are required, and there are no subgroups.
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
            required: [observedGeneration]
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
