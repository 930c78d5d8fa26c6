# Source: kyverno/kyverno api/kyverno/v1/policy_status.go
# Ready=False always has the reason Failed, also while the webhook has yet to take the policy in.
- &policy
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  passing: status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False')
- {<<: *policy, kind: Policy}
