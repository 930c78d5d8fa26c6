package tree

import (
	"strings"
	"testing"

	"rollcall.dev/rollcall/internal/groupstatus"
)

const (
	warnedConditions = `conditions: [{type: Warnings, status: "True", reason: NoMatchingPods, message: "Service ns/web: selector app=wbe matches no pod"}]` + "\n"
	warnedEntries    = `resourceStatuses:
- {kind: Pod, name: a, status: Current}
- kind: Service
  namespace: ns
  name: web
  status: Current
  conditions:
  - {type: Healthy, status: "True", reason: NoMatchingPods, message: selector app=wbe matches no pod}
  - {type: Warning, status: "True", reason: NoMatchingPods, message: selector app=wbe matches no pod}`
)

func TestTreeOpensReadySubgroupsDownToAWarning(t *testing.T) {
	index := indexOf(
		group(t, "all", `subgroupStatuses: [{name: db, status: Current}, {name: shop, status: Current}, {name: large, status: Current}]`),
		group(t, "db", healthy), group(t, "shop", warnedConditions+warnedEntries), group(t, "large", warnedConditions+healthy))
	wantText(t, Style{Now: now}.Trees([]*groupstatus.Node{index.Tree(ref("all"))}), `
! ns/all  Ready, 3/3 current
├─ ! group ns/large  Ready, 1/1 current
│  │ warning: Service ns/web: selector app=wbe matches no pod
│  └─ ✓ 1 current
├─ ! group ns/shop  Ready, 2/2 current
│  ├─ ! Service ns/web  Current: NoMatchingPods
│  │    selector app=wbe matches no pod
│  └─ ✓ 1 current
└─ ✓ group ns/db  Ready, 1/1 current
`)
}

func TestEveryViewOfAGroupHasItsWarnings(t *testing.T) {
	const warning = "warning: Service ns/web: selector app=wbe matches no pod"
	for want, node := range map[bool]*groupstatus.Node{
		true:  indexOf(group(t, "shop", warnedConditions+warnedEntries)).Tree(ref("shop")),
		false: indexOf(group(t, "shop", warnedConditions+warnedEntries, respecified)).Tree(ref("shop")),
	} {
		nodes := []*groupstatus.Node{node}
		for _, text := range []string{Style{}.Groups(nodes, false), Style{}.Headlines(nodes), strings.Join(new(ChangeLog).Lines(nodes), "\n")} {
			if strings.Contains(text, warning) != want {
				t.Errorf("a group that is %s is drawn as:\n%s", node.State, text)
			}
		}
	}
}
