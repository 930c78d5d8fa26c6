package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/kube"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// maxStoredBytes is etcd's default limit on a request, less what the API server adds to a group.
	maxStoredBytes = 1536<<10 - 2<<10
	splitAdvice    = "split the manifests into several groups, and wait for them together by name, or with create --label and wait -l"
)

// store also refuses in a dry run what etcd would: the API server does not ask it then.
func store(ctx context.Context, client *query.Client, group *kpt.ResourceGroup, dryRun bool) error {
	err := client.Save(ctx, group, dryRun)
	if kube.Classify(err) == kube.TooLarge || (err == nil && dryRun && storedSize(group) > maxStoredBytes) {
		return tooLarge(group)
	}
	return err
}

func tooLarge(group *kpt.ResourceGroup) error {
	advice := splitAdvice
	bare := *group
	if bare.Status = (kpt.ResourceGroupStatus{}); storedSize(&bare) <= maxStoredBytes && storedSize(group) > maxStoredBytes {
		advice = "it fits without its present status, so delete it and create it again, or " + advice
	}
	return fmt.Errorf("the group is too large to store: with %d members it takes %d KiB, and etcd's limit is 1536 KiB by default; %s",
		len(group.Spec.Resources), storedSize(group)>>10, advice)
}

// storedSize leaves out the managed fields, which the API server drops to make an object fit.
func storedSize(group *kpt.ResourceGroup) int {
	bare := *group
	bare.ManagedFields = nil
	encoded, _ := json.Marshal(&bare) //nolint:errchkjson // API types always encode.
	return len(encoded)
}
