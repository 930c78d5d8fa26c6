# Source: GoogleCloudPlatform/gke-managed-certs pkg/apis/networking.gke.io/v1/types.go
# Source: GoogleCloudPlatform/gke-managed-certs pkg/config/config.go
# Source: https://cloud.google.com/dotnet/docs/reference/Google.Cloud.Compute.V1/3.0.0/Google.Cloud.Compute.V1.SslCertificateManagedSslCertificate.Types.Status

# The status has no generation, so Active counts only if it covers every domain of the spec. A domain
# may be FailedNotVisible for as long as its DNS record spreads.
- apiVersion: networking.gke.io/v1
  kind: ManagedCertificate
  failed: status.certificateStatus in ['ProvisioningFailedPermanently', 'RenewalFailed']
  failing: status.certificateStatus == 'ProvisioningFailed'
  current: |-
    status.certificateStatus == 'Active' &&
    (!has(status.domainStatus) || spec.?domains.orValue([]).all(name, status.domainStatus.exists(d, d.domain == name)))
