apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: rollcall
  namespace: rollcall-system
  labels:
    app.kubernetes.io/name: rollcall
spec:
  groups:
    # Each rule drops the labels of the replica, so a change of leader does not
    # make a new alert. The group rules measure from the condition's own
    # transition time, so a restart does not set them back.
    - name: rollcall
      rules:
        - alert: RollcallGroupStalled
          expr: |
            time() - max by (cluster, resourcegroup) (rollcall_group_stalled_transition_timestamp_seconds) >= 5 * 60
            and max by (cluster, resourcegroup) (rollcall_group_stalled) == 1
            and max by (cluster, resourcegroup) (rollcall_group_failed) == 1
          labels:
            severity: warning
          annotations:
            summary: A ResourceGroup has a failed member or a cycle.
            description: >-
              ResourceGroup {{ $labels.resourcegroup }} has been stalled for {{ $value | humanizeDuration }}.
              Its Stalled condition names the cause.
        - alert: RollcallApplyFailed
          # A failed apply sets no condition of its own, so Ready dates it.
          expr: |
            time() - max by (cluster, resourcegroup) (rollcall_group_ready_transition_timestamp_seconds) >= 5 * 60
            and max by (cluster, resourcegroup) (rollcall_group_ready) == 0
            and max by (cluster, resourcegroup) (rollcall_group_stalled) == 0
            and max by (cluster, resourcegroup) (rollcall_group_failed) == 1
          labels:
            severity: warning
          annotations:
            summary: The syncer failed to apply a ResourceGroup's objects.
            description: >-
              ResourceGroup {{ $labels.resourcegroup }} has a failed apply, and has not been Ready for
              {{ $value | humanizeDuration }}. Its entries name the objects.
        - alert: RollcallGroupNotReady
          # A group for which one of the alerts above fires is left to that alert.
          expr: |
            time() - max by (cluster, resourcegroup) (rollcall_group_ready_transition_timestamp_seconds) >= 15 * 60
            and max by (cluster, resourcegroup) (rollcall_group_ready) == 0
            unless (
              max by (cluster, resourcegroup) (rollcall_group_failed) == 1
              and (
                max by (cluster, resourcegroup) (rollcall_group_stalled) == 0
                or time() - max by (cluster, resourcegroup) (rollcall_group_stalled_transition_timestamp_seconds) >= 5 * 60
              )
            )
          labels:
            severity: warning
          annotations:
            summary: A ResourceGroup has not been Ready for a long time.
            description: >-
              ResourceGroup {{ $labels.resourcegroup }} has not been Ready for {{ $value | humanizeDuration }}.
              Its Ready condition names what it waits for.
        - alert: RollcallKindUnwatched
          expr: max by (cluster, kind) (rollcall_kind_failing) == 1
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Rollcall is blind to a kind.
            description: >-
              Rollcall cannot watch {{ $labels.kind }}, so members of that kind are Unknown.
              The reason label of rollcall_kind_failing says why.
        - alert: RollcallNoLeader
          expr: max by (cluster, namespace, job) (rollcall_leader) == 0 or absent(rollcall_leader)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No Rollcall replica serves groups.
            description: >-
              No replica is the leader, or none can be scraped. The status of every ResourceGroup
              may be out of date, and Rollcall's other alerts cannot fire.
