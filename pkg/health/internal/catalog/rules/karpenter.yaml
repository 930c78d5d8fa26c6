# Source: kubernetes-sigs/karpenter pkg/apis/v1/nodeclaim_status.go
# Source: kubernetes-sigs/karpenter pkg/apis/v1/nodepool_status.go
# Source: aws/karpenter-provider-aws pkg/apis/v1/ec2nodeclass_status.go
# Launched, Registered and the like are only steps towards Ready.
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  current: &current status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: karpenter.sh/v1, kind: NodePool, current: *current}
- {apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, current: *current}
