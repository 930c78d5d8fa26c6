# Source: argoproj/argo-cd pkg/apis/application/v1alpha1/types.go
# Source: argoproj/argo-rollouts utils/rollout/rolloututil.go
# Source: argoproj/argo-rollouts pkg/apis/rollouts/v1alpha1/analysis_types.go
# Source: argoproj/argo-rollouts pkg/apis/rollouts/v1alpha1/experiment_types.go
# Source: argoproj/argo-workflows pkg/apis/workflow/v1alpha1/workflow_phase.go

# Health and sync are separate, and both are nested. A sync that fails in a hook leaves both
# looking well, also at later commits that change no manifest. Suspended may mean a Rollout that
# waits at a step, which is not done.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  failed: |-
    status.?conditions.orValue([]).exists(c, c.type.endsWith('Error')) ||
    status.?health.?status.orValue('') == 'Degraded' ||
    status.?sourceHydrator.?currentOperation.?phase.orValue('') == 'Failed' ||
    status.?operationState.?phase.orValue('') == 'Failed' && status.?sync.?status.orValue('') == 'Synced' &&
      (has(status.sync.revision) && status.operationState.?syncResult.?revision.orValue('') == status.sync.revision ||
        has(status.sync.revisions) && status.operationState.?syncResult.?revisions.orValue([]) == status.sync.revisions ||
        status.operationState.?syncResult.?resources.orValue([]).exists(r,
          r.?hookType.orValue('') == 'PostSync' && r.?hookPhase.orValue('') in ['Failed', 'Error']))
  current: |-
    status.sync.status == 'Synced' &&
    (status.health.status == 'Healthy' || status.health.status == 'Suspended' &&
      !status.?resources.orValue([]).exists(r, r.kind == 'Rollout' && r.?health.?status.orValue('') != 'Healthy')) &&
    !(status.?operationState.?phase.orValue('') in ['Running', 'Terminating']) &&
    status.?sourceHydrator.?currentOperation.?phase.orValue('') != 'Hydrating'

# A rollout paused at a step is not done. The phase is out of date while the controller has yet to
# see a promotion, which changes no generation, or a change of the workloadRef's workload.
# Before 1.0 there is no phase, only counts and selectors.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  inProgress: |-
    status.?controllerPause.orValue(false) && status.?pauseConditions.orValue([]).size() == 0 && !status.?abort.orValue(false) ||
    has(status.workloadObservedGeneration) && status.workloadObservedGeneration !=
      metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue(status.workloadObservedGeneration)
  failed: |-
    has(status.phase) ? status.phase == 'Degraded' : status.?conditions.orValue([]).exists(c,
      c.type == 'InvalidSpec' || c.?reason.orValue('') in ['ProgressDeadlineExceeded', 'RolloutAborted'])
  current: |-
    has(status.phase) ? status.phase == 'Healthy' :
      !spec.?paused.orValue(false) && status.?pauseConditions.orValue([]).size() == 0 &&
      status.updatedReplicas >= spec.?replicas.orValue(1) && status.availableReplicas >= status.updatedReplicas &&
      status.?stableRS.orValue(status.currentPodHash) == status.currentPodHash &&
      (spec.?strategy.?blueGreen.hasValue() ? status.blueGreen.activeSelector == status.currentPodHash :
        spec.?strategy.?canary.?trafficRouting.hasValue() || status.replicas == status.updatedReplicas)

# The phase is the outcome, whatever became of single steps. Inconclusive is final, and leaves the
# decision to a person.
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  failed: status.phase in ['Error', 'Failed', 'Inconclusive']
  current: status.phase == 'Successful'

- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  failed: |-
    status.?conditions.orValue([]).exists(c, c.type == 'InvalidSpec' && c.status == 'True') ||
    status.phase in ['Error', 'Failed', 'Inconclusive']
  current: status.phase == 'Successful'

- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  failed: status.phase in ['Error', 'Failed']
  current: status.phase == 'Succeeded'
