# Source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/recommender/model/vpa.go
# A recommendation stands while no pod matches, as when the target is scaled to zero.
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  current: |-
    status.conditions.exists(c, c.type == 'RecommendationProvided' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
