# Source: external-secrets/external-secrets pkg/controllers/secretstore/common.go
# Source: external-secrets/external-secrets pkg/controllers/util/util.go
# Source: external-secrets/external-secrets pkg/controllers/clusterexternalsecret/util.go
# Source: external-secrets/external-secrets pkg/controllers/pushsecret/pushsecret_controller.go
# Source: external-secrets/external-secrets docs/api/externalsecret.md
# Ready is False only after an attempt has failed, as the first does if the store is applied with it.
- &store
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  failing: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {<<: *store, kind: ClusterSecretStore}

# syncedResourceVersion is GENERATION-HASH, as of the last success. It stays behind for good in a
# secret that is fetched only once, or is immutable.
- <<: *store
  kind: ExternalSecret
  stale: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.syncedResourceVersion.matches('^[0-9]{1,18}-') &&
    int(status.syncedResourceVersion.split('-')[0]) < metadata.generation &&
    !spec.?target.?immutable.orValue(false) &&
    (spec.?refreshPolicy.orValue('') == 'OnChange' ||
      spec.?refreshPolicy.orValue('') != 'CreatedOnce' && !spec.?refreshInterval.orValue('1h').matches('^(0+[a-z]*)+$'))

# A PushSecret has the same field, and is pushed again after any change.
- <<: *store
  kind: PushSecret
  stale: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.syncedResourceVersion.matches('^[0-9]{1,18}-') &&
    int(status.syncedResourceVersion.split('-')[0]) < metadata.generation

# Some versions append a condition for each state and retract none, so the last one counts.
- apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  failing: status.?failedNamespaces.orValue([]).size() > 0
  current: |-
    status.conditions[status.conditions.size() - 1].type == 'Ready' &&
    status.conditions[status.conditions.size() - 1].status == 'True'
