# Source: openshift/api route/v1/types.go

# Each router answers for itself, and a route that none has admitted serves nothing. A refusal passes
# if the route that holds the host is on its way out.
- apiVersion: route.openshift.io/v1
  kind: Route
  failing: status.ingress.exists(i, i.?conditions.orValue([]).exists(c, c.type == 'Admitted' && c.status == 'False'))
  current: |-
    status.ingress.size() > 0 &&
    status.ingress.all(i, i.conditions.exists(c, c.type == 'Admitted' && c.status == 'True'))
