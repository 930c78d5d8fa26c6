# Source: tektoncd/pipeline pkg/apis/pipeline/v1/pipelinerun_types.go
# Source: tektoncd/pipeline pkg/apis/pipeline/v1/taskrun_types.go

# Succeeded is Unknown until the run ends.
- apiVersion: tekton.dev/v1
  kind: PipelineRun
  failed: &failed status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: &current status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
- {apiVersion: tekton.dev/v1, kind: TaskRun, failed: *failed, current: *current}
