# Source: knative/serving pkg/apis/serving/v1/service_lifecycle.go
# Source: knative/eventing pkg/apis/eventing/v1/trigger_lifecycle.go
# In Knative, Ready is Unknown while work goes on, and False when it has failed.
- apiVersion: serving.knative.dev/v1
  failed: &notReady status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: &current status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Here it is also False while a broker or subscriber that is applied with it does not exist yet.
- {apiVersion: eventing.knative.dev/v1, kind: Broker, failing: *notReady, current: *current}
- {apiVersion: eventing.knative.dev/v1, kind: Trigger, failing: *notReady, current: *current}
