package chaos

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"rollcall.dev/rollcall/e2e/framework/proxy"
)

// fault is one way in which the controller's surroundings break.
type fault struct {
	name string
	// share is how many of every hundred faults are of this sort.
	share int
	// total faults leave no controller at work. A round has at most one, its last.
	total bool
	// alone is true if it needs a controller that is at work, and so a round of its own.
	alone  bool
	inject func(*round) (heal func())
}

var (
	throttled = proxy.Answer{Code: http.StatusTooManyRequests, RetryAfterSeconds: 1}
	broken    = proxy.Answer{Code: http.StatusInternalServerError}
)

var faults = []fault{
	{name: "connections cut", share: 9, inject: (*round).cut},
	{name: "429 for one kind", share: 11, inject: hideKind(throttled)},
	{name: "500 for one kind", share: 11, inject: hideKind(broken)},
	{name: "429 for writes", share: 6, inject: failing(proxy.Request.IsStatusWrite, throttled)},
	{name: "500 for writes", share: 6, inject: failing(proxy.Request.IsStatusWrite, broken)},
	{name: "500 for discovery and CRDs", share: 6, inject: failing(isAboutTypes, broken)},
	{name: "500 for reading groups", share: 6, inject: failing(proxy.For("resourcegroups", "list", "watch"), broken)},
	{name: "undecodable objects", share: 6, inject: (*round).storeUndecodable},
	{name: "connections refused", share: 7, total: true, inject: (*round).refuse},
	{name: "429 for everything", share: 4, total: true, inject: hideAll(throttled)},
	{name: "500 for everything", share: 4, total: true, inject: hideAll(broken)},
	{name: "leader stopped", share: 6, total: true, inject: endLeader("SIGTERM")},
	{name: "leader killed", share: 4, total: true, inject: endLeader("SIGKILL")},
	{name: "kube-apiserver restarted", share: 3, total: true, inject: (*round).restartAPIServer},
	{name: "both replicas paused", share: 5, total: true, inject: (*round).pauseBoth},
	{name: "leader paused past its lease", share: 3, total: true, inject: (*round).pauseLeader},
	{name: "etcd restored", share: 3, total: true, alone: true, inject: (*round).restoreEtcd},
}

func isAboutTypes(r proxy.Request) bool {
	return r.Resource == "" || r.Resource == "customresourcedefinitions"
}

// plan deals a number of faults into rounds. Every sort comes once before any comes twice.
func plan(random *rand.Rand, sorts []fault, number int) (rounds [][]fault) {
	var hundred []fault
	for _, sort := range sorts {
		hundred = append(hundred, slices.Repeat([]fault{sort}, sort.share)...)
	}
	deck := slices.Clone(sorts)
	for len(deck) < number {
		deck = append(deck, pick(random, hundred))
	}
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	for deck = deck[:number]; len(deck) > 0; {
		size := min(1+random.IntN(3), len(deck))
		if first := slices.IndexFunc(deck[:size], func(f fault) bool { return f.total }); first >= 0 {
			if size = first + 1; deck[first].alone {
				size = max(first, 1)
			}
		}
		rounds, deck = append(rounds, deck[:size]), deck[size:]
	}
	return rounds
}

// round is the faults between two quiet spells.
type round struct {
	*stage
	random *rand.Rand
	report *report
	blind  map[string]bool
	// changedUntil is when the last change was made.
	changedUntil time.Time
	// ended holds the replicas that a fault stopped or killed.
	ended []replica
	// paused is true if no change reached a controller before the last was made.
	paused bool
	// undone holds the states that a restore took back.
	undone []truth
	// lasting ends the faults that the controller must be right in spite of.
	lasting []func()
}

func (r *round) blindAll() {
	for _, kind := range allKinds {
		r.blind[kind.Kind] = true
	}
}

func (r *round) cut() (heal func()) {
	for _, replica := range r.replicas {
		replica.proxy.Cut()
	}
	return func() {}
}

// failing cuts connections too, so that open watches meet the answer.
func failing(match func(proxy.Request) bool, answer proxy.Answer) func(*round) func() {
	return func(r *round) func() {
		healFirst, healSecond := r.replicas[0].proxy.Fail(match, answer), r.replicas[1].proxy.Fail(match, answer)
		r.cut()
		return func() {
			healFirst()
			healSecond()
		}
	}
}

func hideKind(answer proxy.Answer) func(*round) func() {
	return func(r *round) func() {
		kind := pick(r.random, r.readTruth().servedKinds()).Kind
		marks := []int{r.replicas[0].proxy.Mark(), r.replicas[1].proxy.Mark()}
		heal := failing(proxy.For(plural(kind)), answer)(r)
		r.eventually("the controller to meet the fault", func() error {
			for i, replica := range r.replicas {
				if slices.ContainsFunc(replica.proxy.Since(marks[i]), func(q proxy.Request) bool { return q.Resource == plural(kind) && q.Code >= 400 }) {
					return nil
				}
			}
			return errors.New("it has not asked for " + plural(kind))
		})
		r.blind[kind] = true
		return heal
	}
}

func hideAll(answer proxy.Answer) func(*round) func() {
	return func(r *round) func() {
		r.blindAll()
		return failing(func(proxy.Request) bool { return true }, answer)(r)
	}
}

func (r *round) refuse() (heal func()) {
	r.blindAll()
	for _, replica := range r.replicas {
		replica.proxy.Refuse()
	}
	return func() {
		for _, replica := range r.replicas {
			r.must(replica.proxy.Accept())
		}
	}
}

// restartAPIServer keeps the controllers out until the changes are made, so
// that to them the changes happen while the server is down.
func (r *round) restartAPIServer() (heal func()) {
	r.cluster.StopAPIServer()
	heal = r.refuse()
	r.must(r.cluster.StartAPIServer(r.ctx))
	return heal
}

func endLeader(signal string) func(*round) func() {
	return func(r *round) func() {
		leader, standby := r.roles()
		mark, signalled := standby.proxy.Mark(), time.Now()
		if signal == "SIGKILL" {
			leader.Kill()
		} else {
			r.must(leader.Stop())
		}
		return func() {
			tookOver := r.awaitLeaseWrite(standby, mark)
			r.report.handOvers[signal] = append(r.report.handOvers[signal], tookOver.Sub(signalled))
			if tookOver.After(r.changedUntil) {
				r.blindAll()
			}
			r.ended = append(r.ended, leader)
		}
	}
}

func (r *round) awaitLeaseWrite(by replica, mark int) (at time.Time) {
	r.eventually("the standby to take over", func() error {
		for _, request := range by.proxy.Since(mark).Where(proxy.For("leases", "update")) {
			if request.Code == http.StatusOK && !request.IsHeartbeat() {
				at = request.Time
				return nil
			}
		}
		return errors.New("it has not written the lease")
	})
	return at
}
