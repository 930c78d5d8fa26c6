# Source: solo-io/solo-kit api/v1/status.proto
# Source: solo-io/gloo docs/content/reference/api/github.com/solo-io/solo-kit/api/v1/status.proto.sk.md

# The state is a name or its number: Pending 0, Accepted 1, Rejected 2, Warning 3. Newer versions
# keep one for each installation, under statuses. Warning is partly invalid, which passes if the
# object that it lacks is on its way.
- apiVersion: gateway.solo.io/v1
  kind: Gateway
  failed: &failed |-
    (has(status.statuses) ? status.statuses.map(k, status.statuses[k]) : [status])
      .exists(s, s.?state.orValue(0) in [2, 'Rejected'])
  failing: &failing |-
    (has(status.statuses) ? status.statuses.map(k, status.statuses[k]) : [status])
      .exists(s, s.?state.orValue(0) in [3, 'Warning'])
  current: &current |-
    status.?statuses.orValue({'': ''}).size() > 0 &&
    (has(status.statuses) ? status.statuses.map(k, status.statuses[k]) : [status])
      .all(s, s.?state.orValue(0) in [1, 'Accepted'])
- {apiVersion: gateway.solo.io/v1, kind: MatchableHttpGateway, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gateway.solo.io/v1, kind: RouteOption, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gateway.solo.io/v1, kind: RouteTable, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gateway.solo.io/v1, kind: VirtualHostOption, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gateway.solo.io/v1, kind: VirtualService, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gloo.solo.io/v1, kind: Proxy, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gloo.solo.io/v1, kind: Upstream, failed: *failed, failing: *failing, current: *current}
- {apiVersion: gloo.solo.io/v1, kind: UpstreamGroup, failed: *failed, failing: *failing, current: *current}
- {apiVersion: enterprise.gloo.solo.io/v1, kind: AuthConfig, failed: *failed, failing: *failing, current: *current}

# Settings are not always reported on.
- apiVersion: gloo.solo.io/v1
  kind: Settings
  failed: *failed
  failing: *failing
  current: |-
    status.size() == 0 ||
    (has(status.statuses) ? status.statuses.map(k, status.statuses[k]) : [status])
      .all(s, s.?state.orValue(0) in [1, 'Accepted'])
