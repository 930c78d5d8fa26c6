package chaos

import (
	"errors"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var (
	seed       = flag.Uint64("seed", 1, "the seed of the faults and changes")
	faultCount = flag.Int("faults", len(faults), "how many faults to inject")
	only       = flag.String("only", "", "a regular expression that picks sorts of faults by name")
)

const changesPerRound = 5

func TestChaos(t *testing.T) {
	picked := regexp.MustCompile(*only)
	sorts := slices.DeleteFunc(slices.Clone(faults), func(sort fault) bool { return !picked.MatchString(sort.name) })
	if len(sorts) == 0 {
		t.Fatalf("no sort of fault matches %q", *only)
	}
	s := newStage(t)
	outcome := &report{seed: *seed, recoveries: map[string][]time.Duration{}, handOvers: map[string][]time.Duration{}}
	defer func() { t.Logf("\n%s", outcome) }()
	for range 2 {
		s.startReplica("--enable-leader-election", "--leader-elect-namespace="+namespace, "-v=1")
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	start := changer{s.startHistory(nil), random}
	start.writes.Stop()
	start.populate()
	s.must(errors.Join(s.awaitTruth().wrongStatuses()...))

	for i, faults := range plan(random, sorts, *faultCount) {
		r := &round{stage: s, random: rand.New(rand.NewPCG(*seed, uint64(i+1))), report: outcome, blind: map[string]bool{}}
		if r.play(faults); outcome.wrong > 0 {
			return // Later rounds would wait for the same groups.
		}
	}
}

func (r *round) play(faults []fault) {
	var names []string
	var heals []func()
	for _, fault := range faults {
		names, heals = append(names, fault.name), append(heals, fault.inject(r))
	}
	changes := changer{r.startHistory(r.blind), r.random}
	changes.paused, changes.undone = r.paused, r.undone
	changes.changeSomeThings()
	if r.paused {
		changes.flicker()
	}
	changes.flipCanaries()
	r.changedUntil = time.Now()
	for _, heal := range slices.Backward(heals) {
		heal()
	}
	last := r.awaitTruth()
	recovery := time.Since(r.changedUntil)
	for _, end := range r.lasting {
		end()
	}
	// Between the rounds, since a process that starts into an outage rightly exits.
	for _, replica := range r.ended {
		r.must(replica.Restart())
		r.roles()
	}

	wrong, claims, total := last.wrongStatuses(), changes.audit(last), r.report
	total.rounds = append(total.rounds, recovery)
	r.t.Logf("%s round %d, right after %.1f s: %s", time.Now().Format(time.TimeOnly), len(total.rounds), recovery.Seconds(), strings.Join(names, ", "))
	for _, err := range slices.Concat(wrong, claims.falseClaims) {
		r.t.Error(err)
	}
	for _, name := range names {
		total.recoveries[name] = append(total.recoveries[name], recovery)
	}
	total.faults += len(faults)
	total.changes += len(changes.states) - 1
	total.compared += len(last.groups)
	total.wrong += len(wrong)
	total.audited += claims.statuses
	total.turnedReady += claims.turnedReady
	total.lies += len(claims.falseClaims)
}

// A held watch stays open and silent, so the real controller cannot know that
// it is blind. The oracle, told that it does know, must object.
func TestOracleCatchesABlindController(t *testing.T) {
	s := newStage(t)
	blinded := s.startReplica()
	hidden, visible := refTo(allKinds[0], "hidden"), refTo(allKinds[1], "visible")
	c := changer{s.startHistory(map[string]bool{hidden.Kind: true}), rand.New(rand.NewPCG(*seed, 0))}
	c.mend(hidden)
	c.setSpec("tempted", v1alpha1.ResourceGroupSpec{Resources: []v1alpha1.ObjectRef{hidden, visible}})
	s.must(errors.Join(s.awaitTruth().wrongStatuses()...))

	release := blinded.proxy.Hold(plural(hidden.Kind))
	c.tempt("tempted")
	s.eventually("the group to turn Ready", func() error {
		if !saysReady(s.readTruth().groups["tempted"]) {
			return errors.New("it has not")
		}
		return nil
	})
	if wrong := s.readTruth().wrongStatuses(); len(wrong) != 1 {
		t.Errorf("want one wrong status while the watch is held, got %v", wrong)
	}

	release()
	last := s.awaitTruth()
	s.must(errors.Join(last.wrongStatuses()...))
	if lies := c.audit(last).falseClaims; len(lies) != 1 || !strings.Contains(lies[0].Error(), "turned Ready falsely") {
		t.Errorf("want one false Ready in the history, got %v", lies)
	}

	forged := last.groups["tempted"]
	forged.Status.ResourceStatuses[1].Status = v1alpha1.Failed
	if invented := inventedEntries(forged, c.states); len(invented) != 1 {
		t.Errorf("want one invented entry, got %v", invented)
	}
}
