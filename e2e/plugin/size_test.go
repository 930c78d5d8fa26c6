package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestADryRunRefusesTheGroupsThatAreTooLargeToStore(t *testing.T) {
	f := framework.New(t)
	// Each member takes 300 bytes. etcd, its client and the API server refuse the last three.
	for members, code := range map[int]int{5200: 0, 5260: 4, 8000: 4, 11000: 4} {
		var text strings.Builder
		for i := range members {
			fmt.Fprintf(&text, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "m%0243d"}}`, i)
		}
		file := filepath.Join(t.TempDir(), "large.json")
		f.Must(os.WriteFile(file, []byte(text.String()), 0o600))
		for _, mode := range []string{"server", "none"} {
			run := startPlugin(f, "create", fmt.Sprint("large-", members), "-f", file, "--dry-run="+mode)
			if run.expectExit(code); code != 0 {
				run.expectLines(fmt.Sprintf(`^error: the group is too large to store: with %d members .*split the manifests into several groups`, members))
			}
		}
	}
}
