# Generated from manifests/base/crds/rollcall.dev_notifiers.yaml by make generate. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: notifiers.rollcall.dev
spec:
  group: rollcall.dev
  names:
    kind: Notifier
    listKind: NotifierList
    plural: notifiers
    singular: notifier
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.commitStatus.provider
      name: Provider
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.lastError.time
      name: Last Error
      type: date
    - jsonPath: .status.lastError.message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Notifier sends the outcomes of groups to a Git server or a webhook.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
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
          spec:
            description: Spec says what to send, and where.
            properties:
              caBundle:
                description: CABundle holds, as PEM, the only authorities to trust
                  for the receiver's certificate.
                maxLength: 65536
                type: string
              commitStatus:
                description: CommitStatus sends each outcome as a status of the commit
                  that was deployed.
                properties:
                  allowedRepositories:
                    description: |-
                      AllowedRepositories are those that a group may name, through its deploy tool or the
                      annotation rollcall.dev/repository. A * stands for any text without a slash.
                    items:
                      maxLength: 255
                      pattern: ^[\w.*-]+(/[\w.*-]+)+$
                      type: string
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  context:
                    default: rollcall
                    description: Context begins the name of each status, which ends
                      in the group's namespace and name.
                    maxLength: 63
                    pattern: ^[\w./-]+$
                    type: string
                  provider:
                    description: Provider is the API that the server speaks.
                    enum:
                    - GitHub
                    - Gitea
                    - GitLab
                    type: string
                  repository:
                    description: Repository, as owner/name, is that of groups that
                      name no other.
                    maxLength: 255
                    pattern: ^[\w.-]+(/[\w.-]+)+$
                    type: string
                  tokenSecretRef:
                    description: TokenSecretRef holds a token that may write commit
                      statuses.
                    properties:
                      key:
                        description: Key is the key in its data.
                        maxLength: 253
                        pattern: ^[\w.-]+$
                        type: string
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  url:
                    description: URL is the server's address. It has no default, so
                      that a token goes nowhere by omission.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be an http or https address without a user or
                        a query
                      rule: self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')
                required:
                - provider
                - tokenSecretRef
                - url
                type: object
                x-kubernetes-validations:
                - message: set repository, allowedRepositories or both
                  rule: has(self.repository) || has(self.allowedRepositories)
                - message: the url of GitHub's API is https://api.github.com
                  rule: '!self.url.matches(''^https?://(www[.])?github[.]com(/|$)'')'
              namespaces:
                description: Namespaces are those whose groups are selected. Without
                  it, all are.
                items:
                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                  type: string
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              outcomes:
                description: Outcomes are those to send. Without it, a webhook gets
                  all, and a commit those of rollouts.
                items:
                  description: NotifiedOutcome is a step in a group's history.
                  enum:
                  - InProgress
                  - Succeeded
                  - Failed
                  - Superseded
                  - Outage
                  - Recovered
                  type: string
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              selector:
                description: Selector selects groups by their labels. Without it,
                  all are.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              webhook:
                description: Webhook sends each outcome as JSON.
                properties:
                  signingKeySecretRef:
                    description: SigningKeySecretRef holds a key with which to sign
                      each request.
                    properties:
                      key:
                        description: Key is the key in its data.
                        maxLength: 253
                        pattern: ^[\w.-]+$
                        type: string
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  url:
                    description: URL is the address, if that is no secret.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be an http or https address without a user: put
                        one with a credential in a Secret'
                      rule: self.matches('^https?://[^/@?# ]+([/?][^ ]*)?$')
                  urlSecretRef:
                    description: URLSecretRef holds an address that is itself a credential,
                      as Slack's is.
                    properties:
                      key:
                        description: Key is the key in its data.
                        maxLength: 253
                        pattern: ^[\w.-]+$
                        type: string
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of url and urlSecretRef
                  rule: has(self.url) != has(self.urlSecretRef)
            type: object
            x-kubernetes-validations:
            - message: set exactly one of commitStatus and webhook
              rule: has(self.commitStatus) != has(self.webhook)
          status:
            description: Status says whether sending works.
            properties:
              conditions:
                description: Conditions holds Ready, which is False while an error
                  holds outcomes back.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastError:
                description: LastError stays after sending works again.
                properties:
                  message:
                    description: Message holds no credential, and no webhook's address.
                    type: string
                  reason:
                    description: Reason is one word.
                    type: string
                  shard:
                    description: Shard names the lease of the controller that saw
                      it.
                    type: string
                  time:
                    description: Time is when it was last seen, to within five minutes.
                    format: date-time
                    type: string
                required:
                - message
                - reason
                - time
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  the status is about.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
