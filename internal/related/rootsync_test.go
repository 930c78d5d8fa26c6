package related

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/field"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func syncWith(t *testing.T, status string) *Sync {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("{metadata: {name: shop, generation: 2}, status: {" + status + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	var object map[string]any
	if err := json.Unmarshal(encoded, &object); err != nil {
		t.Fatal(err)
	}
	return keepSync(field.ObjectOf(object), time.Time{}).(*Sync)
}

func TestVerdictOnASync(t *testing.T) {
	const (
		atA      = "source: {commit: a}, sync: {commit: a}, lastSyncedCommit: a"
		rejected = `{code: "2009", errorMessage: "KNV2009: failed to apply Service, shop/api: invalid"}`
		waiting  = `{code: "2009", errorMessage: "KNV2009: skipped apply of Deployment.apps, shop/app: dependency apply reconcile timeout: shop_db_apps_Deployment"}`
		conflict = `{code: "2009", errorMessage: "KNV2009: Operation cannot be fulfilled on resourcegroups.kpt.dev shop: ` + writeConflict + ` and try again"}`
		applying = "conditions: [{type: Syncing, status: 'True', reason: Sync}]"
	)
	syncFails := func(errs string) string {
		return "source: {commit: b}, lastSyncedCommit: a, sync: {commit: b, errors: [" + errs + "]}"
	}
	for name, c := range map[string]struct{ status, want, says string }{
		"synced":                          {atA, "a Current Synced", ""},
		"a routine re-apply":              {atA + ", " + applying, "a Current Synced", ""},
		"no status":                       {"", " InProgress Syncing", "yet to fetch"},
		"fetched":                         {"source: {commit: b}, sync: {commit: a}, lastSyncedCommit: a", "b InProgress Syncing", ""},
		"back at the last good commit":    {"source: {commit: a}, sync: {commit: b, errors: [" + rejected + "]}, lastSyncedCommit: a", "a InProgress Syncing", ""},
		"a fix for a rejected object":     {"source: {commit: c}, sync: {commit: b, errors: [" + rejected + "]}", "c InProgress Syncing", ""},
		"a fix for a rendering error":     {"source: {commit: c}, rendering: {commit: b, errors: [{code: '1068'}]}", "c InProgress Syncing", ""},
		"a rendering error":               {"source: {commit: b}, rendering: {commit: b, errors: [{code: '1068'}]}", "b Failed KNV1068", "KNV1068"},
		"rejected":                        {syncFails(rejected), "b Failed KNV2009", "invalid"},
		"rejected during a long apply":    {syncFails(rejected) + ", " + applying, "b Failed KNV2009", "invalid"},
		"a conflict":                      {syncFails("{code: '1060'}"), "b Failed KNV1060", ""},
		"a conflict from before":          {syncFails("{code: '1060'}") + ", " + applying, "b InProgress Retrying", ""},
		"waiting for a dependency":        {syncFails(waiting), "b InProgress DependencyNotReady", "shop_db"},
		"a rejected dependency":           {syncFails(waiting + "," + rejected), "b Failed KNV2009", "2 errors, the first: KNV2009: failed to apply"},
		"pruning what is still needed":    {syncFails(`{code: "2009", errorMessage: "KNV2009: skipped delete of ConfigMap, shop/db: dependent scheduled for apply: shop_app__ConfigMap"}`), "b Failed KNV2009", ""},
		"the API server is away":          {syncFails("{code: '2002'}"), "b InProgress Retrying", ""},
		"a concurrent change":             {syncFails("{code: '2008'}"), "b InProgress Retrying", ""},
		"a fight with a controller":       {"source: {commit: a}, lastSyncedCommit: a, sync: {commit: a, errors: [{code: '2005'}]}", "a InProgress Retrying", ""},
		"the renderer's pod is unwell":    {"source: {commit: b}, rendering: {commit: b, errors: [{code: '2015'}]}", "b InProgress Retrying", ""},
		"the inventory's write conflicts": {syncFails(conflict), "b InProgress Retrying", "resourcegroups"},
		"a fetch without a commit":        {"source: {errors: [{code: '2004', errorMessage: no route}]}, sync: {commit: a}, lastSyncedCommit: a", "a InProgress Retrying", "no route"},
		"a fetch at a synced commit":      {"source: {commit: a, errors: [{code: '2004'}]}, sync: {commit: a}, lastSyncedCommit: a", "a InProgress Retrying", ""},
		"a commit without the folder":     {"source: {commit: b, errors: [{code: '2004'}]}, sync: {commit: a}, lastSyncedCommit: a", "b Failed KNV2004", ""},
		"an error about the old spec":     {syncFails(rejected) + ", observedGeneration: 1", "b InProgress LatestGenerationNotObserved", ""},
		"an error of the old reconciler":  {syncFails(rejected) + ", conditions: [{type: Reconciling, status: 'True'}]", "b InProgress Reconciling", "invalid"},
		"an invalid spec":                 {atA + ", observedGeneration: 2, conditions: [{type: Stalled, status: 'True', message: no Secret}]", "a Failed Stalled", "no Secret"},
		"fields of the wrong type":        {"source: 3, sync: {commit: [], errors: [4]}", " InProgress Syncing", ""},
	} {
		sync := syncWith(t, c.status)
		if got := sync.Revision + " " + string(sync.Status) + " " + sync.Reason; got != c.want || !strings.Contains(sync.Message, c.says) {
			t.Errorf("%s: got %q, %q; want %q, %q", name, got, sync.Message, c.want, c.says)
		}
	}
}

func TestASyncKeepsEachObjectsError(t *testing.T) {
	sync := syncWith(t, `source: {commit: b}, sync: {commit: b, errors: [{code: "2009",
		errorMessage: "KNV2009: bad port\n\nsource: 3.yaml\n\nFor more information, see https://example.com/errors",
		errorResources: [{gvk: {kind: Service}, namespace: shop, name: api}]}]}`)
	if got := sync.Errors[kpt.ObjectRef{Kind: "Service", Namespace: "shop", Name: "api"}]; got != "KNV2009: bad port source: 3.yaml" {
		t.Errorf("got %q", got)
	}
}
