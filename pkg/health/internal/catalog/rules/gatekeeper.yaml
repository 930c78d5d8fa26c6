# Source: open-policy-agent/gatekeeper apis/status/v1beta1/constraintpodstatus_types.go
# Source: open-policy-agent/gatekeeper apis/status/v1beta1/mutatorpodstatus_types.go
# Source: open-policy-agent/gatekeeper pkg/controller/constrainttemplatestatus/constrainttemplatestatus_controller.go

# Each pod of Gatekeeper answers for itself. Violations are the faults of other objects.
- &enforced
  apiVersion: constraints.gatekeeper.sh/v1beta1
  failed: &failed |-
    status.byPod.exists(p, p.?errors.orValue([]).size() > 0 && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  current: |-
    status.byPod.size() > 0 &&
    status.byPod.all(p, p.?enforced.orValue(false) && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
- {<<: *enforced, apiVersion: mutations.gatekeeper.sh/v1}

# A template is created as soon as one pod has accepted any generation of it.
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  failed: *failed
  current: |-
    status.created && status.byPod.size() > 0 &&
    status.byPod.all(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
