# Source: argoproj-labs/gitops-promoter docs/crd-specs.md
# Source: argoproj-labs/gitops-promoter api/v1alpha1/argocdcommitstatus_types.go
# Source: argoproj-labs/gitops-promoter api/v1alpha1/changetransferpolicy_types.go
# Source: argoproj-labs/gitops-promoter api/v1alpha1/gitcommitstatus_types.go
# Source: argoproj-labs/gitops-promoter api/v1alpha1/promotionstrategy_types.go
# Source: argoproj-labs/gitops-promoter api/v1alpha1/timedcommitstatus_types.go
# Source: argoproj-labs/gitops-promoter api/v1alpha1/webrequestcommitstatus_types.go

# Ready says that the last pass worked. A CommitStatus's phase is what it publishes, not its health.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ClusterScmProvider
  current: &passCurrent status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: CommitStatus, current: *passCurrent}
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: GitRepository, current: *passCurrent}
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: PullRequest, current: *passCurrent}
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: ScmProvider, current: *passCurrent}

# A gate has a phase for each environment.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: GitCommitStatus
  failed: &gateFailed status.?environments.orValue([]).exists(e, e.phase == 'failure')
  failing: &gateFailing status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: &gateCurrent |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.?environments.orValue([]).all(e, e.phase == 'success')
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: TimedCommitStatus, failed: *gateFailed, failing: *gateFailing, current: *gateCurrent}
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: WebRequestCommitStatus, failed: *gateFailed, failing: *gateFailing, current: *gateCurrent}

# A gate that selects no application guards nothing.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ArgoCDCommitStatus
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.applicationsSelected.size() > 0

# A promotion is under way until the proposed commit is the active one.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.active.dry.sha == status.proposed.dry.sha

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: PromotionStrategy
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.environments.size() > 0 && status.environments.all(e, e.active.dry.sha == e.proposed.dry.sha)
