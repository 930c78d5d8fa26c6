# Source: cert-manager/cert-manager pkg/controller/certificates/issuing/issuing_controller.go
# Source: cert-manager/cert-manager pkg/apis/certmanager/v1/types_certificaterequest.go
# Source: cert-manager/cert-manager pkg/apis/acme/v1/types_order.go
# Issuing is True while a certificate is being obtained or renewed, and False, for whatever reason, once that
# has failed. A renewal leaves Ready True, and so does an expiry while cert-manager is down.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  inProgress: |-
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'True' && (passed(status.?notAfter) ? !stuck(c) :
      !status.conditions.exists(r, r.type == 'Ready' && r.status == 'True')))
  failed: passed(status.?notAfter) || status.conditions.exists(c, c.type == 'Issuing' && c.status == 'False')
  current: &ready status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: |-
    ((passed(status.?notAfter) ? ['it expired at ' + status.notAfter] : []) +
      status.conditions.filter(c, c.type == 'Issuing' && has(c.message)).map(c, c.message)).join('; ')
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: |-
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True' ||
      c.type == 'Ready' && c.?reason.orValue('') in ['Denied', 'Failed'])
  current: *ready

# An issuer that is applied with the Certificate that makes its key is not ready at first.
- &issuer
  apiVersion: cert-manager.io/v1
  kind: Issuer
  failing: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: *ready
- {<<: *issuer, kind: ClusterIssuer}

# In ACME, ready is only a step on the way to valid.
- &order
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
- {<<: *order, kind: Challenge}
