package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"rollcall.dev/rollcall/e2e/node/sandbox"
)

const rollcallNamespace = "--namespace=rollcall-system"

var rollcallImage = regexp.MustCompile(`\S+/rollcall:\S+`)

// InstallRollcall imports an image archive, installs a chart that runs it, and waits until its pod is ready.
func InstallRollcall(ctx context.Context, archive, chart string) error {
	if err := Run(ctx, []string{"ctr", "images", "import", archive}); err != nil {
		return err
	}
	images, err := output(ctx, "ctr", "images", "list", "--quiet")
	if err != nil {
		return err
	}
	image := rollcallImage.FindString(images)
	if image == "" {
		return fmt.Errorf("%s holds no image named rollcall. The node has:\n%s", archive, images)
	}
	return Run(ctx, []string{
		"helm", "install", "rollcall", chart, rollcallNamespace, "--create-namespace", "--wait", "--timeout=" + startTimeout.String(),
		"--set=image=" + image, "--set=imagePullPolicy=Never", "--set=exporters={prometheus}",
	})
}

// SaveRollcallLog keeps the state and the log of the controller's pod, or kubectl's word on why it cannot.
func SaveRollcallLog(ctx context.Context) error {
	pod, _ := Command(ctx, "kubectl", "describe", "pods", rollcallNamespace).CombinedOutput()
	log, _ := Command(ctx, "kubectl", "logs", "deployment/rollcall", rollcallNamespace).CombinedOutput()
	return os.WriteFile(filepath.Join(sandbox.Logs(), "rollcall.log"), fmt.Appendf(pod, "\n%s", log), 0o644)
}
