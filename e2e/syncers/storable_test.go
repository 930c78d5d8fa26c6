package syncers

import (
	"strings"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// expectNoMemberBlocksAWrite breaks a Ready group's member with values that the API server
// takes in that member, or in the group itself, but would not take back from us as they are.
func expectNoMemberBlocksAWrite(f *framework.Fixture) {
	const inYear10000, beforeYear0 = "9999-12-31T23:59:59-01:00", "0000-01-01T00:00:00+01:00"
	bucket := f.Custom(f.InstallCRD(objects.CRD(f.Namespace+".cnrm.cloud.google.com", "Bucket")), "bucket")
	report := func(conditions ...any) {
		f.UpdateStatus(bucket, func() {
			bucket.Object["status"] = map[string]any{"observedGeneration": bucket.GetGeneration(), "conditions": conditions}
		})
	}
	f.Create(bucket, f.Group("storage", bucket))
	report(map[string]any{"type": "Ready", "status": "True", "reason": "UpToDate"})
	f.AwaitGroup("storage", framework.IsReady)

	f.Kubectl("patch", "resourcegroup", "storage", "--subresource=status", "--type=json",
		`--patch=[{"op": "add", "path": "/status/conditions/-", "value": {"type": "Audited", "status": "True", "lastTransitionTime": "`+inYear10000+`"}}]`)
	report(
		map[string]any{"type": "Ready", "status": "False", "reason": "Updating", "lastTransitionTime": inYear10000},
		map[string]any{"type": strings.Repeat("long", 100_000), "status": "Perhaps", "message": "\x00", "lastTransitionTime": beforeYear0},
	)
	f.AwaitGroup("storage", framework.IsNotReady(v1alpha1.InProgress), framework.MemberSays("bucket", "Updating"),
		framework.ConditionIs("Audited", v1alpha1.ConditionTrue, ""))
}
