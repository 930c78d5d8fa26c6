# Generated from manifests/base/crds/rollcall.dev_resourcegrouphistories.yaml by make generate. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: resourcegrouphistories.rollcall.dev
spec:
  group: rollcall.dev
  names:
    kind: ResourceGroupHistory
    listKind: ResourceGroupHistoryList
    plural: resourcegrouphistories
    shortNames:
    - rgh
    singular: resourcegrouphistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .entries[0].revision
      name: Revision
      type: string
    - jsonPath: .entries[0].outcome
      name: Outcome
      type: string
    - jsonPath: .entries[0].reason
      name: Reason
      type: string
    - jsonPath: .entries[0].startedAt
      name: Started
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ResourceGroupHistory holds the latest rollouts and outages of the
          ResourceGroup of the same name, which owns it. Only the controller writes it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          deployed:
            description: Deployed is what the next rollout is told from.
            properties:
              complete:
                description: Complete is true if a workload that is not among Workloads
                  is new.
                type: boolean
              generation:
                description: Generation is the group's.
                format: int64
                type: integer
              revision:
                description: Revision is the last that the group named.
                type: string
              workloads:
                description: Workloads are the first 200 members with a pod template.
                items:
                  description: Workload is a member with a pod template.
                  properties:
                    containers:
                      description: Containers has each container's image.
                      items:
                        description: ContainerImage is the image of one container.
                        properties:
                          image:
                            description: Image is as the pod template gives it.
                            type: string
                          name:
                            description: Name is the container's.
                            type: string
                        required:
                        - image
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is empty for the group's own, and for
                        a cluster-scoped object.
                      type: string
                    template:
                      description: Template is a digest of the pod template.
                      type: string
                  required:
                  - kind
                  - name
                  - template
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
          entries:
            description: Entries are the latest 50, newest first.
            items:
              description: HistoryEntry is one rollout or outage. It never changes
                once it has ended.
              properties:
                appVersion:
                  description: AppVersion is that of a Helm release.
                  type: string
                chartVersion:
                  description: ChartVersion is that of a Helm release.
                  type: string
                endedAt:
                  description: EndedAt is absent while the entry is open.
                  format: date-time
                  type: string
                id:
                  description: ID is the sequence that the entry began with.
                  format: int64
                  type: integer
                images:
                  description: Images are the first 10 images that changed.
                  items:
                    description: ImageChange is a container whose image changed.
                    properties:
                      container:
                        description: Container is the container's name.
                        type: string
                      from:
                        description: From is empty for a new container.
                        type: string
                      to:
                        description: To is empty for a container that was removed.
                        type: string
                      workload:
                        description: Workload has the container in its pod template.
                        properties:
                          kind:
                            description: Kind is the object's kind.
                            type: string
                          name:
                            description: Name is the object's name.
                            type: string
                          namespace:
                            description: Namespace is empty for the group's own, and
                              for a cluster-scoped object.
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                    required:
                    - container
                    - workload
                    type: object
                  type: array
                  x-kubernetes-list-type: atomic
                message:
                  description: Message has the details.
                  type: string
                moreImages:
                  description: MoreImages counts the rest.
                  format: int32
                  type: integer
                object:
                  description: Object is the member, source or subgroup at fault.
                  properties:
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is empty for the group's own, and for
                        a cluster-scoped object.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                outcome:
                  description: Outcome is InProgress, Succeeded, Failed or Superseded
                    for a rollout, and Ongoing or Recovered for an outage.
                  type: string
                reason:
                  description: Reason is one word, such as ImagePullBackOff.
                  type: string
                repository:
                  description: Repository is the address of the revision's Git repository,
                    without credentials, if the deploy tool records one.
                  type: string
                revision:
                  description: Revision is the group's, in full. It is empty if the
                    group names none.
                  type: string
                sequence:
                  description: |-
                    Sequence is raised above all others of the group when the entry begins,
                    when it ends, and when it gets its revision or a cause that needs a person.
                  format: int64
                  type: integer
                startedAt:
                  description: StartedAt is when it began, or was first seen.
                  format: date-time
                  type: string
                troubleSince:
                  description: |-
                    TroubleSince is when it was first seen to have failed or to need a
                    person. It is absent if the cause is only what the group has long waited for.
                  format: date-time
                  type: string
                type:
                  description: Type is Rollout or Outage.
                  type: string
              required:
              - id
              - outcome
              - sequence
              - startedAt
              - type
              type: object
            maxItems: 50
            type: array
            x-kubernetes-list-type: atomic
          groupUID:
            description: GroupUID tells the group from an earlier one of the same
              name.
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          sequence:
            description: Sequence is the highest sequence that any entry has had.
            format: int64
            type: integer
        required:
        - groupUID
        - sequence
        type: object
    served: true
    storage: true
    subresources: {}
