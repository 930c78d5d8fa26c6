package inventory

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Helm reads releases from their Secrets, one for each revision.
var Helm = &Source{
	Name: "helm", Kind: schema.GroupKind{Group: "helm.sh", Kind: "Release"}, Forgeable: true,
	Records: Reader{
		Kind: schema.GroupKind{Kind: "Secret"}, LabelSelector: "owner=helm", FieldSelector: "type=helm.sh/release.v1", Read: readReleaseSecret,
	},
	Owners: &Reader{Kind: schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}, Read: readHelmRelease},
}

var aroundReleaseName = regexp.MustCompile(`^sh\.helm\.release\.v1\.|\.v[0-9]+$`)

func readReleaseSecret(secret *Object) Inventory {
	name := cmp.Or(secret.Labels["name"], aroundReleaseName.ReplaceAllString(secret.Name, ""))
	read := Inventory{Key: types.NamespacedName{Namespace: secret.Namespace, Name: name}}
	version, err := strconv.ParseInt(secret.Labels["version"], 10, 64)
	if err != nil || version < 1 {
		read.sequence = math.MaxInt64 // It may be the newest, so it must sort last.
		return read.failedToRead(fmt.Errorf("the label version of Secret %s is not a revision's number", secret.Name))
	}
	read.sequence, read.Revision = version, strconv.FormatInt(version, 10)
	status := secret.Labels["status"]
	if read.Absent = status == "uninstalled"; read.Absent {
		return read
	}
	// A superseded revision is Unknown here, so most Secrets are never unpacked.
	if read.SourceStatus = releaseStatus(name, status); read.SourceStatus.Status == kpt.Unknown {
		return read
	}
	members, err := releaseMembers(secret, name)
	if err != nil {
		return read.failedToRead(fmt.Errorf("in Secret %s, %w", secret.Name, err))
	}
	return read.withMembers(members)
}

// releaseStatus leaves out the release's own description of a failure, which
// can quote values and manifests.
func releaseStatus(name, status string) SourceStatus {
	switch status {
	case "deployed":
		return applied
	case "failed":
		return newStatus(kpt.Failed, "ReleaseFailed", "the newest revision failed; helm history "+name+" says why")
	case "pending-install", "pending-upgrade", "pending-rollback":
		return newStatus(kpt.InProgress, ReasonNotApplied, "the newest revision is "+status)
	case "uninstalling":
		return deleting
	default:
		return newStatus(kpt.Unknown, "ReleaseStatusUnknown", fmt.Sprintf("the newest revision has the status %q", status))
	}
}
