items:
- context: rollcall-local
  current: 3
  message: 3/3 current
  name: root-sync
  namespace: config-management-system
  reason: AllCurrent
  revision: 9fceb02
  since: "2026-12-25T12:12:15Z"
  status: Ready
  total: 3
